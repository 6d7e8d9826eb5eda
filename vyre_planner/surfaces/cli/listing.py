"""A list of items, for the verb `list` and for its quick path."""

from vyre_planner.surfaces.cli.ids import items
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.reach.space import Json

LIMIT = 100


def show_list(run: Run, wanted: Json, limit: int = LIMIT) -> None:
    found = list(items(run.space, wanted, limit + 1 if limit else None))
    shown = found[: limit or None]
    if run.json:
        run.space.close()
        run.emit(*shown)
    elif shown:
        from vyre_planner.surfaces.cli.lines import item_rows

        rows = item_rows(shown, run.local)
        run.space.close()
        run.table(rows)
    else:
        hint = "Nothing matches." if wanted else 'Nothing is open. Try: planner add "timer 5 min"'
        run.say((hint, "dim"))
    if len(found) > len(shown):
        run.note(f"These are the first {limit}. For them all, add --limit 0.")
