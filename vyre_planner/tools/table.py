"""Each tool that needs the store, with its input and what serves it."""

from collections.abc import Awaitable, Callable
from typing import Any

from vyre_planner.model.who import Who
from vyre_planner.store.live import Live
from vyre_planner.tools import answering, archive, calendar, inputs, items, looking, settings

Serve = Callable[[Live, Any, Who], Awaitable[Any]]

TOOLS: dict[str, tuple[type[inputs.Call], Serve]] = {
    "planner.add": (inputs.Add, items.add),
    "planner.list": (inputs.List, items.list_),
    "planner.get": (inputs.Get, items.get),
    "planner.update": (inputs.Update, items.update),
    "planner.done": (inputs.Done, answering.done),
    "planner.snooze": (inputs.Snooze, answering.snooze),
    "planner.dismiss": (inputs.Dismiss, answering.dismiss),
    "planner.delete": (inputs.Delete, items.delete),
    "planner.ringing": (inputs.Ringing, looking.ringing),
    "planner.upcoming": (inputs.Upcoming, looking.upcoming),
    "planner.agenda": (inputs.Agenda, looking.agenda),
    "planner.settings": (inputs.Settings, settings.settings),
    "planner.calendar.sync": (inputs.Sync, calendar.sync),
    "planner.calendar.create": (inputs.CreateEvent, calendar.create),
    "archive.export": (archive.Export, archive.export),
    "archive.import": (archive.Import, archive.import_),
}
