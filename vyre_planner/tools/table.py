"""Each tool that needs the store, with its input and what serves it."""

from collections.abc import Awaitable, Callable
from typing import Any

from vyre_planner.model.actor import Actor
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.tools import (
    agenda,
    answers,
    archive,
    bulk,
    calendar,
    devices,
    inputs,
    items,
    lists,
    people,
    ring_status,
    settings,
    sharing,
)

Serve = Callable[[Scheduler, Any, Actor], Awaitable[Any]]

TOOLS: dict[str, tuple[type[inputs.Call], Serve]] = {
    "planner.add": (inputs.Add, items.add),
    "planner.list": (lists.List, lists.list_),
    "planner.lists": (lists.Lists, lists.lists),
    "planner.lists.rename": (lists.Rename, lists.rename),
    "planner.lists.share": (sharing.ShareList, sharing.share),
    "planner.get": (inputs.Get, items.get),
    "planner.update": (inputs.Update, items.update_),
    "planner.done": (inputs.Done, answers.done),
    "planner.snooze": (inputs.Snooze, answers.snooze),
    "planner.dismiss": (inputs.Dismiss, answers.dismiss),
    "planner.undo": (inputs.Undo, devices.undo_),
    "planner.delete": (inputs.Delete, items.delete),
    "planner.bulk": (bulk.Bulk, bulk.bulk),
    "planner.ringing": (inputs.Ringing, agenda.ringing),
    "planner.rings.status": (ring_status.Ask, ring_status.read),
    "planner.upcoming": (inputs.Upcoming, devices.upcoming),
    "planner.agenda": (inputs.Agenda, agenda.agenda),
    "planner.settings": (inputs.Settings, settings.settings),
    "planner.calendar.sync": (inputs.Sync, calendar.sync),
    "planner.calendar.create": (inputs.CreateEvent, calendar.create_event),
    "people.add": (people.Add, people.add),
    "people.update": (people.Update, people.update),
    "people.list": (people.List, people.list_),
    "people.remove": (people.Remove, people.remove),
    "archive.export": (archive.Export, archive.export),
    "archive.import": (archive.Import, archive.import_),
}
