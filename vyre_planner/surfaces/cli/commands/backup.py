"""`planner backup`."""

from pathlib import Path

import click

from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.session import Session


@command("backup", examples=["planner backup ~/planner-backup.db"])
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(session: Session, file: Path) -> None:
    """Copy the store to a file, even while the daemon runs.

    To restore it, stop the daemon and put the file in an empty home as space.db.
    """
    import kernel_stub

    file = file.expanduser().absolute()
    kernel_stub.backup(session.home, file)
    session.answer({"file": str(file), "bytes": file.stat().st_size}, "Saved", str(file))
