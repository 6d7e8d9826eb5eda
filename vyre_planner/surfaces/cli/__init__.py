"""The `planner` command. `app.py` lists its commands, and `command.py` says how one is written."""

import gc


def main() -> None:
    # Modules live until the exit. Collecting among them, as they load and again at the end, would
    # take a sixth of a short command's time.
    gc.disable()
    from vyre_planner.surfaces.cli.app import planner

    gc.freeze()
    gc.enable()
    planner(prog_name="planner")
