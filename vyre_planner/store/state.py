"""Marks: small named values in `planner_state` records. An id is a hash of its name."""

from base64 import b32encode
from hashlib import blake2b

STATE = "planner_state"

SETTINGS = "settings"
"""The settings that the person has changed."""
PLANNED = "planned"
"""The zone and the tzdata version that stored times were worked out for."""
CURSOR = "cursor"
"""The event up to which outside changes have been followed."""
CLOCK = "clock"
"""To within a minute, the latest time at which anything was written (`at`), and the same for a
planner that was not passive (`rang_to`)."""
KEPT = (SETTINGS, PLANNED, CURSOR, CLOCK)


def entry_id(name: str) -> str:
    digest = blake2b(name.encode(errors="surrogatepass"), digest_size=10).digest()
    return b32encode(digest)[:12].decode().lower()


def side_id(event_id: str) -> str:
    return entry_id(f"event:{event_id}")
