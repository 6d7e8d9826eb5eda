"""The rules. Each is a function of state, a request and `now`: no I/O, and no clock."""
