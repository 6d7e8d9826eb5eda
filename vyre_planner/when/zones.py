"""Time zones by name, from the tzdata package, so that every machine gives the same answers."""

from functools import cache, lru_cache
from importlib import resources
from zoneinfo import ZoneInfo

import tzdata  # type: ignore[import-untyped]

from vyre_planner.errors import bad_input, quoted


def zone_of(name: str) -> ZoneInfo:
    """The zone with this IANA name, whatever its letter case and spacing."""
    key = _key_of(name) if isinstance(name, str) else None
    if key is None:
        raise bad_input(f'{quoted(name)} is not a time zone. Try a name like "{_likely(name)}".')
    return _load(key)


def zone_names() -> list[str]:
    return list(_keys().values())


def tzdata_version() -> str:
    return str(tzdata.IANA_VERSION)


@lru_cache(maxsize=1024)
def _key_of(name: str) -> str | None:
    return _keys().get(_folded(name))


def _folded(name: str) -> str:
    return "".join(name.lower().replace("_", "").split())


def _likely(name: object) -> str:
    from difflib import get_close_matches

    cities = {folded.rpartition("/")[2]: key for folded, key in _keys().items() if "/" in key}
    close = get_close_matches(_folded(str(name)[:80]).rpartition("/")[2], cities, 1, 0.8)
    return cities[close[0]] if close else "Europe/Lisbon"


@cache
def _keys() -> dict[str, str]:
    listed = resources.files("tzdata").joinpath("zones").read_text(encoding="utf-8")
    return {_folded(key): key for key in sorted(listed.split())}


@cache
def _load(key: str) -> ZoneInfo:
    with resources.files("tzdata").joinpath(f"zoneinfo/{key}").open("rb") as file:
        return ZoneInfo.from_file(file, key=key)
