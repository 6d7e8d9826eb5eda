"""Times as people read them."""

import time
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import tzdata  # type: ignore[import-untyped]

MOMENTS = {
    "at", "start", "end", "from", "to", "until", "next_fire", "snooze_until", "created", "updated",
    "done_at", "deleted_at", "fired_at", "next_ring", "acked_at", "restore_until", "synced_at",
    "round", "hidden_until", "since",
}  # fmt: skip
"""The fields of the tools' answers that hold UTC ms."""

_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60), ("s", 1))


def span_text(ms: float) -> str:
    """A length of time in its two largest units, such as "2 h 14 min"."""
    left = round(abs(ms) / 1000)
    if left >= 3_570:
        left = round(left / 60) * 60
    if left >= 86_400:
        left = round(left / 3_600) * 3_600
    parts = []
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count} {unit}")
    return " ".join(parts) or "0 s"


def _zone(key: str) -> ZoneInfo:
    # Tools answer with the exact key, so skip `when.zones.zone_of`, which is slow to import.
    with Path(tzdata.__file__).with_name("zoneinfo").joinpath(key).open("rb") as file:
        return ZoneInfo.from_file(file, key)


class Local:
    """The present moment in the person's zone."""

    def __init__(self, zone_name: str, now_ms: int | None = None, clock: int | None = None) -> None:
        self.zone_name = zone_name
        self.hours = clock or 24
        self.zone = _zone(zone_name)
        self.now_ms = time.time_ns() // 1_000_000 if now_ms is None else now_ms
        self.today = self.at(self.now_ms).date()

    def at(self, ms: float) -> datetime:
        return datetime.fromtimestamp(ms // 1000, self.zone)

    def clock(self, ms: float) -> str:
        return self.time_of_day(self.at(ms))

    def time_of_day(self, moment: datetime) -> str:
        if self.hours == 24:
            return f"{moment:%H:%M}"
        return f"{moment.hour % 12 or 12}:{moment:%M}{'am' if moment.hour < 12 else 'pm'}"

    def date_text(self, iso: str) -> str:
        return self.day(date.fromisoformat(iso))

    def day(self, day: date) -> str:
        near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((day - self.today).days)
        year = "" if day.year == self.today.year else f" {day.year}"
        return near or f"{day:%a} {day.day} {day:%b}{year}"

    def day_of(self, one: dict[str, Any]) -> date:
        """The day on which an entry or item starts. An all-day one's is the same in every zone."""
        is_dated = one.get("all_day") and one.get("date")
        return date.fromisoformat(one["date"]) if is_dated else self.at(one["at"]).date()

    def moment(self, ms: float) -> str:
        """Such as "today 18:00"."""
        return f"{self.day(self.at(ms).date())} {self.clock(ms)}"

    def distance(self, ms: float) -> str:
        """Such as "in 2 h 14 min"."""
        ahead = ms - self.now_ms
        if abs(ahead) < 500:
            return "now"
        span = span_text(ahead if abs(ahead) < 90_000 else round(ahead / 60_000) * 60_000)
        return f"in {span}" if ahead > 0 else f"{span} ago"

    def when(self, ms: float) -> str:
        """A moment, and how far off it is if that is under two days."""
        is_near = abs(ms - self.now_ms) < 2 * 86_400_000
        return f"{self.moment(ms)} ({self.distance(ms)})" if is_near else self.moment(ms)

    def range(self, start_ms: float, end_ms: float) -> str:
        """Such as "tomorrow 12:00–13:00"."""
        same_day = self.at(start_ms).date() == self.at(end_ms).date()
        return f"{self.moment(start_ms)}–{(self.clock if same_day else self.moment)(end_ms)}"
