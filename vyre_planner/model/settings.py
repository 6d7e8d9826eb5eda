"""The settings of a Space's planner."""

from collections.abc import Callable, Iterator, Mapping
from datetime import time
from typing import Annotated, Protocol
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from vyre_planner.model import values
from vyre_planner.model.fields import Field, Json, SetBy, Table
from vyre_planner.model.people import OWNER, PREFIX, Household
from vyre_planner.when.locale import Locale, read_clock, read_date_order, read_week_start
from vyre_planner.when.zones import zone_of

# An item can have its own value of these three.
ESCALATE_AFTER = Field(values.whole(1, 1440), "Minutes between rings.")
ESCALATE_MAX = Field(values.whole(0, 100), "Rings after the first.")
STALE_AFTER = Field(values.whole(1, 525_600), "Minutes until it is too late to ring.")

_CHANGED_AT = Field(values.COUNT, set_by=SetBy.PLANNER, shown=False)
_NAMES = values.names(50, 80)


def _agents(name: str, value: object) -> tuple[str, ...]:
    """Agents' names, each once. The assistant's is `mcp`."""
    found = (values.AGENT.parse(name, word) for word in _NAMES.parse(name, value) or ())
    return tuple(dict.fromkeys(filter(None, found)))


_AGENTS = _NAMES._replace(parse=_agents, load=_agents)


def _read_by(read: Callable[[object], object], takes: object) -> values.Value:
    def parse(name: str, value: object) -> object:
        return read(value)

    return values.Value(takes, parse, parse)


_DATE_ORDER = _read_by(read_date_order, str)
_WEEK_START = _read_by(read_week_start, str | int)
_CLOCK = _read_by(read_clock, int | str)


class Addressed(Protocol):
    source: str
    to: tuple[str, ...] | None
    assignee: str | None

    @property
    def maker(self) -> str: ...

    @property
    def recipients(self) -> tuple[str, ...]: ...


class Settings(msgspec.Struct, frozen=True):
    """The Space's, which are also the owner's, or a member's. Lengths are minutes.

    `of` and `of_person` give the same answer whoever's settings they are asked of.
    """

    timezone: Annotated[str, Field(values.ZONE, "The zone that floating items follow.")]
    escalate_after: Annotated[int, ESCALATE_AFTER] = 5
    escalate_max: Annotated[int, ESCALATE_MAX] = 3
    event_lead: Annotated[
        int, Field(values.whole(0, 1440), "Minutes before an event, 0 to 1,440.")
    ] = 10
    stale_after: Annotated[int, STALE_AFTER] = 1440
    quiet: Annotated[str | None, Field(values.QUIET, 'Quiet hours, such as "22:00-07:00".')] = None
    todo_wall: Annotated[
        time | None, Field(values.WALL_MINUTE, 'When date-only todos ring, such as "09:00".')
    ] = None
    date_order: Annotated[str | None, Field(_DATE_ORDER, 'How to read "3/4": dmy or mdy.')] = None
    week_start: Annotated[str, Field(_WEEK_START, "The week's first day.")] = "monday"
    clock: Annotated[int | None, Field(_CLOCK, "12 or 24, for the times shown.")] = None
    trusted_agents: Annotated[
        tuple[str, ...], Field(_AGENTS, "Agents that may change the person's items.")
    ] = ()

    # When each was last changed: a change makes no ring late, and wakes no overdue todo.
    event_lead_since: Annotated[int, _CHANGED_AT] = 0
    todo_wall_since: Annotated[int, _CHANGED_AT] = 0

    household: Household = Household()
    space: "Settings | None" = None
    """The Space's, if these are another's."""

    def of(self, item: Addressed) -> "Settings":
        """Those that an item rings by: its recipient's, if it has just one.

        With several, or one who is no member, the maker's apply, but no quiet hours. Delivery
        holds each copy for its own recipient's.
        """
        if not (item.to or item.assignee or item.source.startswith(PREFIX)):
            return self.space or self  # No member made it, and it names no one.
        names = item.recipients
        if len(names) == 1 and self.household.spelling(names[0]):
            return self.of_person(names[0])
        return replace(self.of_person(item.maker), quiet=None, space=self.space or self)

    def of_person(self, name: str) -> "Settings":
        """A member's lie over the Space's, but the owner's quiet hours hold no one else."""
        space = self.space or self
        if name.casefold() == OWNER:
            return space
        member = self.household.member(name)
        if member is None:
            return replace(space, quiet=None, space=space)
        for_member, own = self.household.resolved.get(member.name, (None, space))
        if for_member is not member or own.space is not space:
            given = {name: value for name, value in member.settings.items() if name in SETTINGS}
            given |= {"timezone": member.timezone or space.timezone, "quiet": member.quiet}
            own = replace(space.under(given), trusted_agents=(), space=space)
            self.household.resolved[member.name] = member, own
        return own

    def zones_by_name(self) -> Mapping[str, str]:
        """Whom words can name, each with their zone. No one, in a Space with one person."""
        return _Zones(self) if self.household.has_members else {}

    head_start_ms: int = 0
    """How long late rings wait at the start for answers that a device saved. The config's."""

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.timezone)

    @property
    def locale(self) -> Locale:
        return Locale(self.date_order, self.week_start, self.clock)

    def under(self, changed: Json) -> "Settings":
        """These, with stored ones laid over them. A stored null turns a setting off."""
        off = {name: None for name, value in changed.items() if value is None}
        return replace(self, **off, **SETTINGS.load(changed))


class _Zones(Mapping[str, str]):
    """A zone is worked out only when it is asked for, since there may be thousands."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def __getitem__(self, name: str) -> str:
        if self._settings.household.spelling(name) is None:
            raise KeyError(name)
        return self._settings.of_person(name).timezone

    def __iter__(self) -> Iterator[str]:
        return iter(self._settings.household.names())

    def __len__(self) -> int:
        return self._settings.household.size


SETTINGS = Table(Settings)
CAN_BE_OFF = ("quiet", "todo_wall", "date_order", "clock")
