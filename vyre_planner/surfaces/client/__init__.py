"""A Space's client for short-lived programs: it calls the daemon, or else opens the store itself.

Start at `space.Space`. The kernel is imported only when the store has to be opened, since a
command that talks to the daemon spends most of its time starting up.
"""
