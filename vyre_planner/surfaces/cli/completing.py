"""Shell completion of ids."""

from collections.abc import Callable

import click
from click.shell_completion import CompletionItem

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.cli.frame import run_of
from vyre_planner.surfaces.cli.ids import items
from vyre_planner.surfaces.cli.terminal import safe
from vyre_planner.surfaces.reach.space import Json

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

_MOST = 500


def completer(wanted: Json) -> Completer:
    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            with run_of(context).space as space:
                found = list(items(space, wanted, _MOST))
        except PlannerError:
            return []
        return [
            CompletionItem(item["id"], help=safe(item["title"] or ""))
            for item in found
            if item["id"].startswith(typed)
        ]

    return complete


complete_items = completer({})
