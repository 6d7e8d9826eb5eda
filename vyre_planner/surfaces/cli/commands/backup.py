"""`planner backup`."""

from pathlib import Path

import click

from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.session import Session


@command(
    "backup",
    examples=["planner backup ~/planner-backup.db", "planner backup --restore ~/planner-backup.db"],
)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--restore", is_flag=True, help="Make FILE the store. Stop the daemon first.")
def backup(session: Session, file: Path, restore: bool) -> None:
    """Copy the store to a file, even while the daemon runs, or put a copy back.

    A copy is checked before it replaces anything. The store that a restore replaces is kept.
    """
    import kernel_stub

    file = file.expanduser().absolute()
    if not restore:
        kernel_stub.backup(session.home, file)
        session.answer({"file": str(file), "bytes": file.stat().st_size}, "Saved", str(file))
        return
    kept = kernel_stub.restore(session.home, file)
    session.answer({"restored": str(file), "kept": kept and str(kept)}, "Restored", str(file))
    if kept:
        session.note(f"The store that it replaces is kept as {kept}")
