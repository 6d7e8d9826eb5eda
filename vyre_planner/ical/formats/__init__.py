"""The files that can be imported. Each format is one module, which yields a `Draft` for each item.

A format has `matches(file)` and `read(file)`. A damaged file raises, naming the row. A value that
fits no field stays in the item's notes, with a warning. All of this runs in the child process.
"""

NAMES = ("icalendar", "planner", "todoist", "google-tasks", "ticktick", "taskwarrior", "todo.txt")
"""In the order that they are tried. Only the last takes nearly any text."""
