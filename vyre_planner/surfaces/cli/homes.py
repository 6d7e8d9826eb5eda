"""One pass over each of several homes, of which none that fails or hangs holds up the others."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from vyre_planner.errors import PlannerError, code_of
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.reach.space import Json, Space

Work = Callable[[Space, Json], bool]
"""Takes the fields that mark a result as this home's, and says whether all went well."""

# Homes take turns, but one that waits on its lock or on a dead channel is left to it after this.
_PATIENCE_S = 2


@contextmanager
def one_pass(home: Path) -> Iterator[Space]:
    with Space(home, active=True) as space:
        try:
            yield space
        finally:
            space.idle()  # A job that fell due is under way, and runs at most once.


def each_home(run: Run, work: Work) -> None:
    """Exits with 1 unless all went well."""
    if len(run.homes) > 1:
        well = _in_turn(run, work)
    else:
        with one_pass(run.home) as space:
            well = work(space, {})
    if not well:
        sys.exit(1)


def _in_turn(run: Run, work: Work) -> bool:
    served: list[Path] = []

    def serve(home: Path) -> None:
        try:
            if _serve(home, work):
                served.append(home)
        except Exception as error:
            run.complain(PlannerError(code_of(error) or "unavailable", f"{home}: {error}"))

    threads = [Thread(target=serve, args=[home], daemon=True) for home in run.homes]
    for thread in threads:
        thread.start()
        thread.join(_PATIENCE_S)
    for thread in threads:
        thread.join()
    return len(served) == len(run.homes)


def _serve(home: Path, work: Work) -> bool:
    # Opening a mistyped or unmounted home would make an empty one, in which nothing ever rings.
    if not home.is_dir():
        raise PlannerError("not_found", "There is no such folder. Check the path.")
    with one_pass(home) as space:
        return work(space, {"home": str(home)})
