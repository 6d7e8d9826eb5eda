"""The Space over HTTP."""
