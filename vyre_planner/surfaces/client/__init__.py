"""Reaching a Space from a short-lived program: through its daemon if one runs, else its store.

`space.Space` is the way in. Until the store itself is needed, only the lightest parts of the
standard library are imported: a command that talks to the daemon is mostly start-up time.
"""
