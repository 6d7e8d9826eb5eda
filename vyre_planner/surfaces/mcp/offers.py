"""What a model is told of each tool: when to use it, and what it does to the person's data."""

from typing import Literal, NamedTuple


class Offer(NamedTuple):
    title: str
    effect: Literal["reads", "adds", "destroys"]
    description: str
    reaches_out: bool = False


_WHICH = "Give `item`, `firing` or `key`."

OFFERS = {
    "planner.add": Offer(
        "Add an item",
        "adds",
        "Add an alarm, timer, reminder, todo, note, event or job. Put the person's words in "
        '`text`: "remind me to call the bank tomorrow at 9", "timer 10 min", "todo file taxes by '
        'friday !high", "note: the door code". Or give `kind`, `title` and `at`; fields win over '
        "words. Tell them the `at_local` that comes back. On `ambiguous`, ask rather than guess.",
    ),
    "planner.list": Offer(
        "List items",
        "reads",
        "Find items and their ids, soonest first. For what a day holds, use planner_agenda.",
    ),
    "planner.lists": Offer("Lists and tags", "reads", "Name the lists and tags, with counts."),
    "planner.lists.rename": Offer("Rename a list", "destroys", "Rename a list, or merge two."),
    "planner.lists.share": Offer(
        "Share a list", "destroys", "Share a list with exactly these people, or with none."
    ),
    "planner.bulk": Offer(
        "Change many items",
        "destroys",
        'Act on many items, all or none. `postpone` with `fields: {to: "tomorrow"}` keeps each '
        "time of day.",
    ),
    "planner.get": Offer(
        "Read an item", "reads", f"Read one item whole, with its rings and its streak. {_WHICH}"
    ),
    "planner.update": Offer(
        "Change an item",
        "destroys",
        "Change the given fields; `clear` unsets some. A repeat changes whole, unless you give "
        '`round`. `state: "open"` reopens.',
    ),
    "planner.done": Offer(
        "Mark done",
        "adds",
        "Answer a ring, or finish a one-off or a todo. A repeat goes on. `already: true` means "
        f"that there was nothing to answer. {_WHICH}",
    ),
    "planner.snooze": Offer(
        "Snooze a ring",
        "adds",
        "Make what is ringing, snoozed or overdue ring again later. To move anything else, use "
        f"planner_update. {_WHICH}",
    ),
    "planner.dismiss": Offer(
        "Dismiss a ring",
        "destroys",
        "Stop a ring without the thing being done. A one-off is cancelled; a todo or a repeat "
        f"stays open. {_WHICH}",
    ),
    "planner.delete": Offer(
        "Delete an item",
        "destroys",
        "Delete an item, with all its rounds. For 30 days, `restore: true` brings it back. "
        "`erase: true` removes its words for good: only when the person asks for that.",
    ),
    "planner.ringing": Offer("What is ringing", "reads", "List the rings that are unanswered."),
    "planner.upcoming": Offer("Rings to come", "reads", "List every ring of the next `hours`."),
    "planner.agenda": Offer(
        "Read the agenda",
        "reads",
        "What the person has on, today by default: events from all their calendars, reminders, "
        "and what is due or overdue. To plan, get the gaps with `free`.",
    ),
    "planner.parse": Offer(
        "Preview words",
        "reads",
        "See how planner_add would read `text`. `result: null` means no planner phrase.",
    ),
    "planner.settings": Offer(
        "Read the settings",
        "reads",
        "Read the settings and the present time. Give no arguments: only the person changes them.",
    ),
    "planner.calendar.sync": Offer(
        "Sync calendars",
        "adds",
        "Fetch connected calendars now, if an event from the last few minutes is missing.",
        reaches_out=True,
    ),
    "planner.calendar.create": Offer(
        "Propose an invite",
        "adds",
        "Propose a meeting, with a connected `account` and `attendees`. Nothing is sent until the "
        "person approves it in `planner gate`: say `why`, and tell them.",
        reaches_out=True,
    ),
}
