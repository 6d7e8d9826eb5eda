"""How a person writes dates and times: the settings `date_order`, `week_start` and `clock`."""

from datetime import date, time, timedelta

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.when.wall import wall_text

DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Locale(msgspec.Struct, frozen=True):
    date_order: str | None = None
    """Either "dmy" or "mdy". With neither, "3/4" is refused."""
    week_start: str = "monday"
    clock: int | None = None

    def week_of(self, day: date) -> date:
        """The first day of the week that a day is in."""
        return day - timedelta((day.weekday() - DAY_NAMES.index(self.week_start)) % 7)


DEFAULT_LOCALE = Locale()


def read_date_order(value: object) -> str:
    order = "".join(dict.fromkeys(filter(str.isalpha, str(value).lower())))  # Also "DD/MM/YYYY".
    if order not in ("dmy", "mdy"):
        raise bad_input(
            f'date_order is {quoted(value)}. Give "dmy" if 3/4 is 3 April, or "mdy" if it is '
            "March 4."
        )
    return order


def read_week_start(value: object) -> str:
    """A day's name, or its number as in a repeat's `days`, where 0 is Sunday."""
    word = str(value).strip().lower()
    for number, name in enumerate(DAY_NAMES, 1):
        if word in (str(number), str(number % 7)) or (len(word) > 1 and name.startswith(word)):
            return name
    raise bad_input(f'week_start is {quoted(value)}. Give a day, such as "monday" or "sunday".')


def read_clock(value: object) -> int:
    hours = str(value).lower().strip().removesuffix("h").strip()
    if hours not in ("12", "24"):
        raise bad_input(f'clock is {quoted(value)}. Give 12 for "7:30pm", or 24 for "19:30".')
    return int(hours)


def clock_text(wall: time, clock: int | None = None) -> str:
    """A time of day for a person to read: "19:30", or on the 12-hour clock "7:30pm"."""
    text = wall_text(wall)
    if clock != 12:
        return text
    return f"{wall.hour % 12 or 12}{text[2:]}{'am' if wall.hour < 12 else 'pm'}"
