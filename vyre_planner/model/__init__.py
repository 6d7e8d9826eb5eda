"""The planner's data: items, firings, settings and errors. Pure."""
