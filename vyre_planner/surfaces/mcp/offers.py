"""What a model is told of each tool: when to use it, and what it does to the person's data."""

from typing import Literal, NamedTuple


class Offer(NamedTuple):
    title: str
    effect: Literal["reads", "adds", "destroys"]
    description: str
    reaches_out: bool = False


_WHICH = "Give one of `item`, `firing` or `key`."

OFFERS = {
    "planner.add": Offer(
        "Add an item",
        "adds",
        "Set an alarm, timer or reminder, or add a todo, a note or a job for later. Put the "
        'person\'s words in `text`: "remind me to call the bank tomorrow at 9", "timer 10 min", '
        '"alarm 6:30 on weekdays", "todo file taxes by friday !high", "note: the door code '
        'changed", "/later in 2 hours check the build". Or give `kind`, `title` and `at`; fields '
        "win over words. Tell the person the `at_local` that comes back. On `ambiguous`, ask them "
        "rather than guess. With an `idempotency_key`, a retry adds nothing twice. For a meeting, "
        "use planner_calendar_create.",
    ),
    "planner.list": Offer(
        "List items",
        "reads",
        "Find items and their ids, soonest first: open ones, unless `state` says otherwise. Narrow "
        "by `kind`, `list`, `tag` or `search`. For the next page, pass the last id as `after`. For "
        "what a day holds, use planner_agenda.",
    ),
    "planner.lists": Offer(
        "Lists and tags", "reads", "Name the lists and tags, with their counts."
    ),
    "planner.lists.rename": Offer("Rename a list", "destroys", "Rename a list, or merge two."),
    "planner.bulk": Offer(
        "Change many items",
        "destroys",
        'Act on many items, all or none. `postpone` with `fields: {to: "tomorrow"}` keeps each '
        "time of day, and moves only a repeat's present round.",
    ),
    "planner.get": Offer(
        "Read an item",
        "reads",
        f"Read one item whole, with when it rang and how that was answered. {_WHICH}",
    ),
    "planner.update": Offer(
        "Change an item",
        "destroys",
        "Change the given fields of an item; `clear` unsets some. `at` "
        "takes words. `once: true` moves only a repeat's next round, `paused` stops its rings, and "
        '`state: "open"` reopens it.',
    ),
    "planner.done": Offer(
        "Mark done",
        "adds",
        "Answer a ring as done, or finish a one-off or a todo. A repeat goes on: this answers only "
        "its ringing round, or with `skip: true` skips the next. `already: true` means that there "
        f"was nothing to answer. {_WHICH}",
    ),
    "planner.snooze": Offer(
        "Snooze a ring",
        "adds",
        "Make what is ringing or snoozed ring again after `minutes` (9 by default) or at `until`. "
        f"To move something that has not rung, use planner_update. {_WHICH}",
    ),
    "planner.dismiss": Offer(
        "Dismiss a ring",
        "destroys",
        "Stop a ring without the thing being done. A one-off is cancelled, a todo stays open, and "
        f"a repeat goes on. {_WHICH}",
    ),
    "planner.delete": Offer(
        "Delete an item",
        "destroys",
        "Delete an item, with all its later rounds. For 30 days, `restore: true` brings it back.",
    ),
    "planner.ringing": Offer(
        "What is ringing", "reads", "List the rings that have gone off and are still unanswered."
    ),
    "planner.upcoming": Offer(
        "Rings to come",
        "reads",
        "List every ring expected in the next `hours` (48 by default), each round of a repeat "
        "included.",
    ),
    "planner.agenda": Offer(
        "Read the agenda",
        "reads",
        "What the person has on: events from all their calendars, alarms, reminders, and todos due "
        "or overdue. Today by default, else `from` and `to`. `busy: true` gives only the busy "
        "spans, and `free: MINUTES` the free slots; `next: N` gives the next N entries.",
    ),
    "planner.parse": Offer(
        "Preview words",
        "reads",
        "See how planner_add would read `text`, without adding anything. `result: null` means "
        "that it is no planner phrase; a `kind` lets you leave out the lead word.",
    ),
    "planner.settings": Offer(
        "Read the settings",
        "reads",
        "Read the time zone, quiet hours and how rings repeat, along with the present time. Call "
        "it with no arguments: only the person may change settings.",
    ),
    "planner.calendar.sync": Offer(
        "Sync calendars",
        "adds",
        "Fetch the person's connected calendars now. They also sync by themselves, so use this "
        "only when an event from the last few minutes is missing.",
        reaches_out=True,
    ),
    "planner.calendar.create": Offer(
        "Propose an invite",
        "adds",
        "Propose a meeting, on a connected calendar `account` and with `attendees`: you need both. "
        "Nothing is sent until the person approves it, so say `why`, and tell them that it waits "
        "in `planner gate`.",
        reaches_out=True,
    ),
}
