"""Adding an item: once for each idempotency key, and no faster than an agent is allowed."""

from typing import NamedTuple

from msgspec.structs import replace

from vyre_planner.engine import addressing, lifecycle, schedule, update, waiting
from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import FLOATING_KINDS, Item, Kind
from vyre_planner.model.patch import WHEN, Patch
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import HOUR, MINUTE

ADDS_AN_HOUR = 200

_DEFAULT_TITLES = {Kind.ALARM: "Alarm", Kind.TIMER: "Timer", Kind.REMINDER: "Reminder"}
_TIMELESS_KINDS = (Kind.TODO, Kind.NOTE)


class Stamps(NamedTuple):
    """The dates that an item had in the place that it comes from."""

    created: int | None = None
    done_at: int | None = None
    typed_at: int | None = None
    """When it was asked for, if the add waited on a device. Its times are read as of then."""

    def said_at(self, now: int) -> int:
        return now if self.typed_at is None else self.typed_at


NO_STAMPS = Stamps()


def add(
    change: Change,
    actor: Actor,
    patch: Patch,
    text: str | None = None,
    key: str | None = None,
    stamps: Stamps = NO_STAMPS,
) -> Item:
    entry = None if key is None else f"add:{actor.source}:{key}"
    first = entry and change.facts.entry(entry)
    if first and (item := change.visible(first["item"])):
        return item
    if "waits_on" in patch and patch.kind is None:
        patch = Patch.of(patch.values | {"kind": Kind.JOB})
    if text and text.strip():
        from vyre_planner.engine.phrases import with_words  # Building the grammar takes a while.

        settings = _speaking(change, actor, patch)
        patch = with_words(patch, text, actor, settings, stamps.said_at(change.now))
    item = _new_item(change, actor, patch, stamps)
    if actor.is_agent:
        _count_add(change, actor)
    if entry:
        change.entries[entry] = {"item": item.id}
    return item


def _new_item(change: Change, actor: Actor, patch: Patch, stamps: Stamps) -> Item:
    kind = patch.kind or _kind_of(patch)
    if kind is Kind.EVENT and not actor.is_trusted:
        actor.check_human("add an event; an invite goes through planner.calendar.create")
    if kind is Kind.JOB and actor.is_member:
        actor.check_person("add a job")
    own = _speaking(change, actor, patch)
    item = Item(
        id=change.facts.new_id(),
        kind=kind,
        title=patch.title or _default_title(kind, patch),
        tz=own.timezone,
        floating=kind in FLOATING_KINDS,
        source=actor.source,
        added_by=actor.label,
    )
    if kind is Kind.JOB:
        item.author, item.run_count = actor.name, 0
    change.add(item)
    update.set_fields(change, actor, item, patch, but="title")
    addressing.follow_parent(change, item)
    schedule.set_times(item, patch, change.settings, stamps.said_at(change.now), locale=own.locale)
    if item.waits_on:
        waiting.check(change, item, patch)
    elif item.at is None and kind not in _TIMELESS_KINDS:
        raise bad_input(f'This {kind} has no time. Give at, such as "tomorrow 9am", or a repeat.')
    update.finish_times(change, item, patch)
    if patch.state:
        lifecycle.set_state(change, item, patch.state, stamps.done_at)
    if stamps.created is not None:
        item.stored, change.keeps_stamps = replace(item.stored, created=stamps.created), True
    return item


def _speaking(change: Change, actor: Actor, patch: Patch) -> Settings:
    """The settings by which a new item's times are read: the caller's, in its recipient's zone."""
    own, recipient = change.settings.of_person(actor.person), addressing.sole_recipient(patch)
    if recipient is None or own.household.spelling(recipient) is None:
        return own
    return replace(own, timezone=own.of_person(recipient).timezone, space=own.space or own)


def _kind_of(patch: Patch) -> Kind:
    if patch.has_any(("due", "assignee", "rotate")):
        return Kind.TODO
    if "end" in patch or patch.all_day:
        return Kind.EVENT
    if patch.has_any((*WHEN, "repeat")):
        return Kind.REMINDER
    if "duration_ms" in patch:
        return Kind.TIMER
    return Kind.TODO if patch.has_any(("list", "priority", "parent")) else Kind.NOTE


def _default_title(kind: Kind, patch: Patch) -> str:
    lines = (patch.body or "").strip().splitlines()
    if kind is Kind.NOTE and lines:
        return lines[0].lstrip("# ")[:80] or "Note"
    if kind not in _DEFAULT_TITLES:
        raise bad_input('There is nothing to add. Give text, such as "alarm 7am", or a title.')
    return _DEFAULT_TITLES[kind]


def _count_add(change: Change, actor: Actor) -> None:
    """A sliding window of the agent's adds, which is saved so that a restart does not reset it."""
    name, now = f"adds:{actor.source}", change.now
    earlier = (change.facts.entry(name) or {}).get("at", ())
    recent = [at for at in earlier if now - HOUR < at <= now]
    if len(recent) >= ADDS_AN_HOUR:
        wait_min = (recent[0] + HOUR - now - 1) // MINUTE + 1
        raise PlannerError(
            "busy",
            f"{actor.source} has added {ADDS_AN_HOUR} items in the last hour, which is the limit. "
            f"Try again in {wait_min} min.",
        )
    change.entries[name] = {"at": [*recent, now]}
