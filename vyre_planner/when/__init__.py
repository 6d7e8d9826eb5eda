"""Zones, wall time, repeat rules and quiet windows. Pure: the present is always an argument."""
