"""Whom a reminder is for, when their names are known: "remind dad and Ann to lock up at 10"."""

import re
from collections.abc import Collection

from msgspec import Struct

from vyre_planner.errors import quoted
from vyre_planner.parser.ast import ambiguous
from vyre_planner.parser.en.inference import is_only_a_time
from vyre_planner.parser.en.intents import opening_intent

_REMIND = re.compile(r"\bremind (?:both )?", re.IGNORECASE)
_NAME = re.compile(
    r"(?:(?:my|our) )?([\w.-]*\w)(?![\w'’])(?: ([\w.-]*\w)(?![\w'’]))?", re.IGNORECASE
)
_ONLY_ME = re.compile(r"me\b(?!,| and | [&+] )", re.IGNORECASE)
_EVERYONE = re.compile(r"(?:everyone|everybody|us all|all of us)(?![\w'’])", re.IGNORECASE)
_LINK = re.compile(r"(?:,? (?:and|&|\+) |, )", re.IGNORECASE)
_LEAD_TIMES = re.compile(r" .*\b(?:before|in advance)\W*$", re.IGNORECASE)


class Addressed(Struct, frozen=True):
    text: str
    """With "me" in place of the names."""
    to: tuple[str, ...] = ()


def split_recipients(
    text: str, names: Collection[str], speaker: str, contacts: Collection[str] = ()
) -> Addressed:
    remind = _REMIND.search(text) if names or contacts else None
    if remind is None or _ONLY_ME.match(text, remind.end()):
        return Addressed(text)
    if everyone := _EVERYONE.match(text, remind.end()):
        to, end = list(names), everyone.end()
    else:
        to, end = _names_at(text, remind.end(), [*contacts, *names], speaker)
    before, after = text[: remind.start()], text[end:]
    if to in ([], [speaker]) or not _is_the_request(before, after):
        return Addressed(text)
    return Addressed(f"{before}remind me{after}", tuple(dict.fromkeys(to)))


def _is_the_request(before: str, after: str) -> bool:
    """In "todo remind dad" and "call mum and remind dad to eat", the speaker does the reminding."""
    if intent := opening_intent(f"{before}remind me", None):
        return intent.kind == "reminder" and not intent.body
    closes = not after.strip(" .!") or _LEAD_TIMES.match(after)
    return bool(closes and before.rstrip()[-1:] in ",.;") or is_only_a_time(before)


def _names_at(text: str, start: int, names: Collection[str], speaker: str) -> tuple[list[str], int]:
    """The known names that are listed there, and where the list ends."""
    known = {name.casefold(): name for name in names} | {"me": speaker}
    found, end, link = list[str](), start, None
    while said := _NAME.match(text, start):
        # A name may be two words: "aunt may".
        size = 2 if said[2] and f"{said[1]} {said[2]}".casefold() in known else 1
        name = known.get(text[said.start(1) : said.end(size)].casefold())
        if name is None:
            if link and link[0] != ", " and set(found) != {speaker}:
                raise ambiguous(
                    f"{quoted(said[1])} is no one that I know. Add them to the people first."
                )
            break
        found.append(name)
        end = said.end(size)
        if not (link := _LINK.match(text, end)):
            break
        start = link.end()
    return found, end
