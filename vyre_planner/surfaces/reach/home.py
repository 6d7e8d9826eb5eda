"""Which folder holds the Space."""

import os
from pathlib import Path


def home_of(given: str | None = None) -> Path:
    """The given folder, else `PLANNER_HOME`, else the platform's data folder."""
    named = given or os.environ.get("PLANNER_HOME")
    if not named:
        import platformdirs

        named = platformdirs.user_data_dir("vyre-planner", appauthor=False)
    return Path(os.path.expanduser(named)).absolute()
