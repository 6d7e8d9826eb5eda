"""Zones as people name them: "ET", "Tokyo time", "Europe/Paris", "UTC+2"."""

import re
from collections.abc import Iterator
from functools import cache

from vyre_planner.parser.ast import Clock, Confidence, Meaning, Vague
from vyre_planner.parser.chart import Edge
from vyre_planner.parser.en.grammar.english import alias, constant, rule
from vyre_planner.parser.en.lexicon import words
from vyre_planner.parser.tokens import Token
from vyre_planner.when.zones import zone_names

# People say "EST" all year round, so these stand for the place and not for an offset.
_SHORT = {
    "UTC": "utc|gmt|z|zulu",
    "America/New_York": "et|est|edt|eastern",
    "America/Chicago": "ct|cst|cdt|central",
    "America/Denver": "mt|mst|mdt",
    "America/Los_Angeles": "pt|pst|pdt|pacific",
    "America/Anchorage": "akst|akdt",
    "Pacific/Honolulu": "hst",
    "Europe/London": "bst",
    "Europe/Paris": "cet|cest",
    "Europe/Athens": "eet|eest",
    "Europe/Moscow": "msk",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt",
    "Australia/Sydney": "aest|aedt",
    "Australia/Adelaide": "acst|acdt",
    "Australia/Perth": "awst",
    "Africa/Johannesburg": "sast",
    "America/Sao_Paulo": "brt",
    "Pacific/Auckland": "nzst|nzdt|nzt",
}
# Places that the zone database does not list, or lists under an old name.
_PLACES = {
    "America/New_York": "eastern eastcoast ny nyc boston washington miami atlanta",
    "America/Chicago": "central dallas houston austin",
    "America/Denver": "mountain",
    "America/Los_Angeles": "pacific westcoast la sf sanfrancisco seattle california",
    "America/Sao_Paulo": "sãopaulo rio",
    "Europe/London": "uk british england",
    "Europe/Dublin": "ireland irish",
    "Europe/Paris": "france french centraleuropean",
    "Europe/Berlin": "germany german munich frankfurt",
    "Europe/Madrid": "spain barcelona",
    "Europe/Rome": "italy milan",
    "Asia/Kolkata": "india indian delhi newdelhi mumbai bangalore bengaluru",
    "Asia/Shanghai": "china beijing",
    "Asia/Tokyo": "japan",
    "Asia/Seoul": "korea",
    "Pacific/Auckland": "newzealand nz wellington",
    "UTC": "utc gmt greenwichmean universal",
}
# "Story time" is a title. The last row are also the ends of zone names.
_NOT_PLACES = words(
    """a the my our your their his her some any no more this that next last first on in of to it's
    its what free screen family quiet nap bed bath story play tea lunch dinner snack break study
    focus reading me game movie party prep travel tummy work gym homework coffee medicine pill
    book log track check spend make take find good long same local every one
    christmas easter wake reunion center general west north south east turkey factory"""
)
_UNKNOWN = Vague('has no time zone that I know. Try "9am Tokyo time" or "9am Europe/Paris".')
_REGIONS = words(
    "africa america antarctica asia atlantic australia europe indian pacific etc us canada"
)
_PATH = re.compile(r"[a-z]+(?:/[a-z][\w+-]{0,30}){1,2}", re.IGNORECASE)

for _zone, _names in _SHORT.items():
    constant("ZONE", _zone, f"{_names} time?")
constant("ZONE", _UNKNOWN, "ist|ast|gst|sst|pkt|wib|msd|nst|ict|pht")
constant("ZONE", _UNKNOWN, "his|her|their|your time")
constant(Confidence.ZONE, Meaning(), "my|local time")
constant("SIGN", 1, "+")
constant("SIGN", -1, "-")
alias("ZONE", "PLACE_TIME")


@rule("ZONE", "utc|gmt SIGN NUMBER|COLON")
def _offset(sign: int, hours: int | Clock) -> str | Vague:
    if isinstance(hours, Clock):
        hours = hours.hour * 100 + hours.minute
    hours, minutes = divmod(hours, 100) if hours >= 100 else (hours, 0)
    # The database's signs are the other way round.
    return _UNKNOWN if minutes else _zones().get(f"etc/gmt{-sign * hours:+}", _UNKNOWN)


@rule(Confidence.ZONE, "ZONE", "( ZONE )", "in PLACE_TIME")
def _in_zone(zone: str | Vague) -> Meaning:
    return Meaning(zone=zone)


def named_zones(text: str, tokens: list[Token]) -> Iterator[tuple[int, Edge]]:
    """Zones named by a place. There are too many for the grammar, so they are looked up."""
    for index, token in enumerate(tokens):
        if token.key == "time":
            yield from _before_time(tokens, index)
        elif token.key in _REGIONS and (path := _PATH.match(text, token.start)):
            end = index + sum(other.start < path.end() for other in tokens[index : index + 70])
            yield index, ("PLACE_TIME", end, _zones().get(_folded(path[0]), _UNKNOWN))


def _before_time(tokens: list[Token], at: int) -> Iterator[tuple[int, Edge]]:
    last = at - 1 if at and tokens[at - 1].key in ("standard", "daylight", "summer") else at
    for start in range(max(0, last - 3), last):
        name = "".join(token.key for token in tokens[start:last])
        if name not in _NOT_PLACES and (zone := _zones().get(name)):
            yield start, ("PLACE_TIME", at + 1, zone)
            return
    if last and tokens[last - 1].shape == "word" and tokens[last - 1].key not in _NOT_PLACES:
        yield last - 1, ("ZONE", at + 1, _UNKNOWN)


def is_place(word: str) -> bool:
    return word in _zones() and word not in _NOT_PLACES


def _folded(name: str) -> str:
    return name.lower().replace("_", "")


@cache
def _zones() -> dict[str, str]:
    paths = {_folded(name): name for name in zone_names()}
    cities = {path.rpartition("/")[2]: name for path, name in paths.items()}
    places = {place: zone for zone, names in _PLACES.items() for place in names.split()}
    return cities | paths | places
