"""iCalendar (RFC 5545), and the one mapping between an item and its VTODO or VEVENT. No I/O.

In:  `components.read_calendar` splits the text, and `reading` makes a `Draft` of each UID.
Out: `writing.components_of` writes an item as the tools answer with it.

`properties`, `zones`, `rule`, `series`, `rounds` and `alarms` read one kind of value each, as real
programs write it. All but `components`, `draft`, `moments` and `rule` need the `calendars` extra.
"""
