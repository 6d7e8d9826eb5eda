"""Which folder holds the Space."""

import os
import sys
from pathlib import Path


def default_home() -> Path:
    # What platformdirs would answer in the usual case. Importing it adds 10 ms to each command.
    if sys.platform == "linux" and "XDG_DATA_HOME" not in os.environ:
        return Path.home() / ".local/share/vyre-planner"
    import platformdirs

    return Path(platformdirs.user_data_dir("vyre-planner", appauthor=False))


def home_of(given: str | None = None) -> Path:
    """The given folder, else `PLANNER_HOME`, else the platform's data folder."""
    named = given or os.environ.get("PLANNER_HOME")
    return Path(os.path.expanduser(named)).absolute() if named else default_home()
