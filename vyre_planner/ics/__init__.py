"""Reading and writing iCalendar. All but `outline` and `parts` run only in the child process."""
