"""Saying back what was understood, so that a misread time is seen at once."""

from vyre_planner.surfaces.cli.lines import item_cells
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.reach.space import Json

NOT_RUNNING = "Nothing will ring until `planner serve` is running, or cron runs `planner deliver`."


def echo(run: Run, item: Json, lead: str = "") -> None:
    """An item's line, and the next rounds of a repeat. Nothing where the output is JSON."""
    if run.json:
        return
    local = run.local
    run.table([[(lead, "bold"), *item_cells(item, local)]])
    if item.get("next") and not item.get("paused"):
        is_dated = item.get("all_day") or item["at"] is None
        rounds = (
            local.day(local.at(ms).date()) if is_dated else local.moment(ms) for ms in item["next"]
        )
        run.say((f"      next: {', '.join(rounds)}", "dim"))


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
