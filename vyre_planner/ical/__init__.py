"""The calendar connector: iCalendar files, subscriptions and CalDAV, in and out."""
