"""Saying back what was understood, so that a misread time is seen at once."""

from vyre_planner.surfaces.cli.lines import item_cells
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.reach.space import Json

NOT_RUNNING = "Nothing will ring until `planner serve` is running, or cron runs `planner deliver`."


def echo(run: Run, item: Json, lead: str = "") -> None:
    """An item's line, and the next rounds of a repeat. Nothing where the output is JSON."""
    if run.json:
        return
    run.table([[(lead, "bold"), *item_cells(item, run.local)]])
    if item.get("next"):
        run.say((f"      next: {', '.join(map(run.local.moment, item['next']))}", "dim"))


def echo_saved(run: Run, item: Json, lead: str = "") -> None:
    if run.json:
        run.emit(item)
    echo(run, item, lead)
    if item.get("warning"):
        run.note(item["warning"])
    if item.get("next_fire") or (item.get("at") and item.get("state") == "open"):
        warn_if_not_running(run)


def warn_if_not_running(run: Run) -> None:
    if not run.space.keeps_time():
        run.note(NOT_RUNNING)
