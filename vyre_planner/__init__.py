"""Alarms, timers, reminders, todos, notes and a calendar that never drop a ring."""
