"""The planner's data: items, firings and settings. Pure."""
