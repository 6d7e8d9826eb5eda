"""The `planner` command. `app.py` lists its commands, and `command.py` says how one is written."""


def main() -> None:
    from vyre_planner.surfaces.cli.app import planner

    planner(prog_name="planner")
