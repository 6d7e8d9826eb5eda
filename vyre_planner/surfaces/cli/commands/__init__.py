"""The commands, a file for each group. `app.COMMANDS` says which file holds which."""
