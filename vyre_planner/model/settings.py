"""The settings of a Space's planner."""

from zoneinfo import ZoneInfo

import msgspec

from vyre_planner.when.zones import zone_of

PUBLIC = (
    *("timezone", "escalate_after", "escalate_max", "event_lead", "stale_after"),
    *("quiet", "todo_wall"),
)


class Settings(msgspec.Struct, frozen=True):
    """Lengths are minutes."""

    timezone: str
    escalate_after: int = 5
    escalate_max: int = 3
    event_lead: int = 10
    stale_after: int = 1440
    quiet: str | None = None
    todo_wall: str | None = None

    event_lead_since: int = 0
    todo_wall_since: int = 0
    """When each was last changed: a change makes no ring late, and wakes no overdue todo."""

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.timezone)
