"""The planner's own state: small named entries in `planner_state` records.

An entry's id is a hash of its name, so reading one needs no index.
"""

from base64 import b32encode
from hashlib import blake2b

from vyre_planner.host import Gateway, Json, Transaction

STATE = "planner_state"

SETTINGS = "settings"
"""The settings that the person has changed."""
SHARES = "shares"
"""The lists that are shared, and with whom."""
PLANNED = "planned"
"""The zone and the tzdata version that stored times were worked out for."""
CURSOR = "cursor"
"""The event up to which external writes have been followed."""
CLOCK = "clock"
"""To within a minute, the latest time at which anything was written (`at`), and the same for a
planner that was not passive (`rang_to`)."""
HELD = "held"
"""How far ahead a Deck may hold the schedule (`to`)."""

CachedEntries = dict[str, Json | None]
"""The entries that are always in memory, as they are saved. None if one is not yet."""


def entry_id(name: str) -> str:
    digest = blake2b(name.encode(errors="surrogatepass"), digest_size=10).digest()
    return b32encode(digest)[:12].decode().lower()


def side_id(event_id: str) -> str:
    return entry_id(f"event:{event_id}")


async def load_cached(gateway: Gateway) -> CachedEntries:
    cached: CachedEntries = dict.fromkeys((SETTINGS, SHARES, PLANNED, CURSOR, CLOCK))
    records = await gateway.get([entry_id(name) for name in cached])
    return cached | {record.data["name"]: record.data["data"] for record in records.values()}


def write_entry(transaction: Transaction, name: str, data: Json, exists: bool) -> None:
    if exists:
        transaction.update(STATE, entry_id(name), {"data": data})
    else:
        transaction.create(STATE, {"name": name, "data": data}, entry_id(name))
