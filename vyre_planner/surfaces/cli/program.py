"""How this program is started on this machine, for the commands that it suggests."""

import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from vyre_planner.surfaces.client.home import default_home


def program() -> Path:
    started = Path(sys.argv[0])
    if started.stem == "planner":
        return started.absolute()
    return Path(sysconfig.get_path("scripts")) / "planner"


def typed_as(home: Path) -> str:
    """What reaches this home from a new terminal, where no virtual environment may be active."""
    path, on_path = program(), shutil.which("planner")
    if on_path and Path(on_path).resolve() == path.resolve():
        path = Path("planner")
    elif path.parent != Path.cwd() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return shlex.join([str(path), *([] if home == default_home() else ["--home", str(home)])])
