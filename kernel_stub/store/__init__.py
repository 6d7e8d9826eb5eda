"""The Space on disk: records, Tasks and the event log behind one gateway."""
