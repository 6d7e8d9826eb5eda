"""A line in the log for each failed send, and for each delivery that has failed for good.

An audit row's detail may quote a server's answer or name a person, so only its fixed opening is
logged. The delivery's id leads to the rest.
"""

import logging
import re
from collections.abc import Sequence

from vyre_planner.host import Event
from vyre_planner.notify.config import Config
from vyre_planner.notify.delivery import UNSAVED

log = logging.getLogger(__name__)

TYPES = ("notify.failed", "notify.deferred")

_OUTCOME = re.compile(r"(transient|ambiguous|permanent)(: (HTTP \d{3}|no connection|no answer))?")


def log_failures(config: Config, events: Sequence[Event]) -> None:
    for event in events:
        row = event.payload
        outcome = _OUTCOME.match(row["detail"])
        id, way = row["delivery"], _type_of(config, row["channel"])
        about = ", ".join(filter(None, (way, outcome and outcome[0]))) or "no channel"
        if event.type == "notify.failed":
            log.error("Delivery %s failed (%s). See: planner audit --everyone %s", id, about, id)
        elif outcome:
            log.warning("A send of delivery %s failed (%s), and will be tried again.", id, about)


def _type_of(config: Config, name: str | None) -> str | None:
    """Not the channel's name, which may be a person's."""
    if name and name.startswith(UNSAVED):
        return name.removeprefix(UNSAVED)
    channel = config.find(name) if name else None
    return channel.type if channel else None
