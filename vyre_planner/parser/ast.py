"""What time words mean, before the present is known. Nothing here is checked: 25:00 is a Clock."""

from enum import Enum, auto
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple

from vyre_planner.errors import PlannerError, quoted

Half: TypeAlias = Literal["am", "pm", "24h"]


class Unresolved(Exception):
    """Time words that name no one time. The message is the rest of a sentence about them."""

    def about(self, words: str) -> PlannerError:
        return ambiguous(f"{quoted(words)} {self}")


def ambiguous(reason: str) -> PlannerError:
    return PlannerError("ambiguous", reason)


class Vague(Struct, frozen=True):
    """Stands where a day, a clock or a zone was meant, but not given: "after lunch"."""

    complaint: str


class Span(Struct, frozen=True):
    """Months and days follow the calendar; `ms` is elapsed time."""

    months: float = 0
    days: int = 0
    ms: int = 0
    workdays: int = 0

    def reversed(self) -> "Span":
        return Span(-self.months, -self.days, -self.ms, -self.workdays)


class Clock(Struct, frozen=True):
    hour: int
    minute: int = 0
    second: int = 0
    half: Half | None = None
    """None when it could be am or pm."""
    shift_ms: int = 0
    """Kept apart, because the pm in "ten to 12 pm" belongs to the 12."""
    midnight: bool = False
    packed: bool = False
    """Written with no colon, as "730"."""
    dotted: bool = False
    """Written with a dot, as "7.30"."""


class DayPart(Struct, frozen=True):
    half: Literal["am", "pm", "night"]
    hour: int | None
    """What it means with no clock; None if it needs one."""
    later: tuple[int, ...] = ()
    """The hours that it means today, once that one has gone. 24 is the day's last minute."""


class Month(Struct, frozen=True):
    number: int | None = None
    year: int | None = None
    ahead: int | None = None
    """Years from this one if the month is named, or else months from this one."""


class Week(Struct, frozen=True):
    """As a day, it is the week's first."""

    ahead: int


class Weekend(Struct, frozen=True):
    ahead: int


class Relative(Struct, frozen=True):
    """Days from today."""

    days: int


class Weekdays(Struct, frozen=True):
    days: tuple[int, ...]
    """0 is Monday, as in `date.weekday`."""
    weeks_ahead: int | None = None
    recurs: bool = False
    is_range: bool = False
    """Said as "friday to sunday", which for an event is one stretch of days."""


class Dates(Struct, frozen=True):
    days: tuple[int, ...]
    """Days of the month; -1 is the last."""
    month: Month = Month()


class Nth(Struct, frozen=True):
    """Such as "the second Tuesday". With all five working days, "the last weekday"."""

    nths: tuple[int, ...]
    days: tuple[int, ...]
    month: Month = Month()
    pooled: bool = False
    """Whether the days are counted together, not each by itself."""


class Numeric(Struct, frozen=True):
    """A day and a month in figures, in an order that is not known."""

    first: int
    second: int
    year: int | None = None


class Checked(Struct, frozen=True):
    """A day said with its weekday, which must agree: "friday 5 march"."""

    day: "Day"
    weekday: int


class Restated(Struct, frozen=True):
    """One day said in two ways: "tomorrow the 4th"."""

    day: "Day"
    again: "Day"


class Shifted(Struct, frozen=True):
    """A day counted from another: "2 weeks after 5 may"."""

    day: "Day"
    span: Span


class Following(Struct, frozen=True):
    """The nth such weekday after a day."""

    day: "Day"
    weekday: int
    nth: int


Day: TypeAlias = (
    Relative
    | Weekdays
    | Weekend
    | Week
    | Dates
    | Nth
    | Numeric
    | Checked
    | Restated
    | Shifted
    | Following
    | Vague
)


class Every(Struct, frozen=True):
    unit: str
    interval: int = 1
    past: int | None = None
    """Minutes past each hour."""


class Meaning(Struct, frozen=True):
    """One slot for each thing that can be said. A phrase's candidates each fill some."""

    day: Day | None = None
    within: Week | Month | None = None
    """The week or month that the day is in."""
    clocks: tuple[Clock, ...] | Vague | None = None
    daypart: DayPart | None = None
    offset: Span | None = None
    """From now."""
    stamp: str | None = None
    """An ISO 8601 date and time."""
    zone: str | Vague | None = None
    bound: Literal["by", "before", "after"] | None = None
    end: Clock | None = None
    last_day: Day | None = None
    length: Span | None = None
    """These three end an event, or a repeat."""
    all_day: bool | None = None
    every: Every | Vague | None = None
    rrule: str | None = None
    after_done: bool | None = None
    start: Day | None = None
    until: Day | None = None
    count: int | None = None
    skipped: tuple[int, ...] | Vague | None = None
    starts_now: bool | None = None

    @property
    def repeats(self) -> bool:
        return bool(self.every or self.rrule or (type(self.day) is Weekdays and self.day.recurs))

    def plus(self, other: "Meaning") -> "Meaning | None":
        """Both together, or None if they fill a slot differently."""
        if self is NOTHING:
            return other
        slots = list(astuple(self))
        for index, theirs in enumerate(astuple(other)):
            if theirs is not None:
                if slots[index] is not None and slots[index] != theirs:
                    return None
                slots[index] = theirs
        return Meaning(*slots)


NOTHING = Meaning()
TODAY = Relative(0)
# "When I get home" is no word of time, but beside a day it says that 09:00 will not do.
CIRCUMSTANCE = Vague('does not say at what time. Add one, such as "at 6pm".')


class Confidence(Enum):
    """When a candidate counts as a time, as far as its own words tell.

    Of two matches of one length, the one listed first wins.
    """

    IDIOM = auto()
    """Never: "Sunday Times"."""
    FIRM = auto()
    """Anywhere: "at 6pm", "on friday"."""
    PLAIN = auto()
    """Unless it is what the title speaks of: "tomorrow", but not "about tomorrow"."""
    NAME = auto()
    """Unless it describes the next word: "friday", "at 5", but not "friday prayers"."""
    MODIFIER = auto()
    """Only if it describes nothing: "daily", "3/4", but not "daily report", "3/4 cup"."""
    ASIDE = auto()
    """Only if the time is not said elsewhere: "for friday", "yesterday"."""
    SUPPLEMENT = auto()
    """Only if it fills a gap in the time: "after lunch", "until may", "for 2 hours"."""
    ZONE = auto()
    """Only beside a time: "ET"."""
    LOOSE = auto()
    """Only beside a time or alone: "7", "morning"."""
    OPENING = auto()
    """Only before any title: "for 7", "20 minutes"."""
    RANGE = auto()
    """As FIRM, but only an event prefers it: "10 to 11am" is 10:50 to a reminder."""

    # Enum hashes by name in Python code, which is slow for a key that every match has.
    __hash__ = object.__hash__
