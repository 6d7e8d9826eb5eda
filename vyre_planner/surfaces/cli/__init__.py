"""The `planner` command. `frame.py` says how a verb is written."""

import sys


def main() -> None:
    from vyre_planner.surfaces.cli.quick import ran_quickly

    if not ran_quickly(sys.argv[1:]):
        from vyre_planner.surfaces.cli.root import planner

        planner(prog_name="planner")
