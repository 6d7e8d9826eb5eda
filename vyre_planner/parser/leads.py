"""The words that say what kind of item a phrase makes, and the politeness around them."""

import re

from msgspec import Struct

_PADDING = r"""(?:please|pls|plz|kindly|hey|hi|hello|ok|okay|oh|um|so|and|also|just|now(?=\s+set)
    |olly|alexa|siri|vyre|(?:can|could|would|will)\s+(?:you|u)|go\s+ahead\s+and
    |i(?:\s+would|['’]d)\s+like\s+you\s+to|i\s+(?:want|need)\s+you\s+to)"""
_MAKE = r"""(?:(?:i\s+(?:want|need|would\s+like)|i['’]d\s+like|let['’]s|(?:can|could|may)\s+i\s+(?:get|have))
        (?:\s+to\s+(?:set|create|make|add|have|start)(?:\s+up)?)?
    |(?:the\s+)?(?:set|setup|create|make|add|start|put|place|schedule|ring|give|get|new|begin|run
        |program|activate|enable|sound|send|need|turn(?=\s+on))(?:\s+(?:up|on|in))?)
    (?:\s+me)?\s+"""
_A = r"(?:(?:an?|the|my|one|another)\s+)?(?:new\s+)?"
# Words between the verb and the noun are read with the rest: "set a 10 minute pasta timer".
_INNER = r"(?P<inner>(?:(?!(?:to|for|about|on|in|off)\s)\S+\s+){0,10}?)"
_TODO = r"(?:to[-\s]?do(?:['’]?s)?|tasks?)"
_OWN = r"(?:(?:my|the|our|a)\s+)"
_ADD = r"(?:add|put|include|insert|write|stick|place|append)\s+(?P<inner>\S.*?)\s(?:to|on|onto|in|into)\s+"
_FOR_ME = r"(?:\s+(?:for\s+me|set)\b)?"

_FLAGS = re.IGNORECASE | re.VERBOSE | re.DOTALL


def _lead(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})(?![\w'’]|-\w)", _FLAGS)


_REMIND = r"""(?:remind|notify|alert|ping|nudge|buzz)\s+(?:me|us)(?:\s+again)?"""
_WAKE = r"(?:wake|get(?=\s+me\s+up))\s+(?:me|us)(?:\s+up)?"

# Tried in order. Each has words that it cannot do without, so that most are never run.
_LEADS: list[tuple[str, tuple[str, ...], re.Pattern[str]]] = [
    ("task", ("/later",), _lead("/later")),
    (
        "note",
        ("note", "jot", "write", "memo"),
        _lead(
            rf"""(?:(?:{_MAKE}|take\s+|write\s+){_A})?(?:quick\s+)?note(?:\s+to\s+self|\s+down)?(?:\s+that)?
        |(?:jot|write)\s+down(?:\s+that)?|memo(?=\s*:)"""
        ),
    ),
    (
        "reminder",
        ("me", "us", "remind", "remember", "forget"),
        _lead(
            rf"""{_REMIND}|remind|(?:i\s+(?:need|have|want)\s+to\s+|help\s+me\s+)?remember(?=\s+to\b)
        |(?:tell\s+me|do(?:n['’]?t|\s+not)\s+(?:let\s+me\s+)?forget)(?=\s+to\b)
        |do(?:n['’]?t|\s+not)\s+(?:let\s+me\s+)?forget
        |i(?:\s+want|\s+need|\s+would\s+like|['’]d\s+like)\s+to\s+be\s+(?:reminded|notified|alerted)"""
        ),
    ),
    (
        "alarm",
        ("wake", "woken", "up"),
        _lead(
            rf"""{_WAKE}|wake(?:[-\s]?up)?(?!.{{0,4}}(?:alarm|call))(?=\s+(?:at|in|by|tomorrow|every|on|\d)|$|\s+\d)
        |(?:i(?:\s+(?:want|need|have|would\s+like)|['’]d\s+like)\s+to|i\s+must|make\s+me|make\s+sure\s+i(?:['’]m)?|help\s+me)
            \s+(?:wake(?:\s+up)?|get\s+up|be\s+(?:up|awake|woken(?:\s+up)?)|awake|up)"""
        ),
    ),
    (
        "todo",
        ("do", "task"),
        _lead(rf"(?:{_MAKE}{_A})?(?:to-?do|to\s+do(?=\s*:)|task)(?:\s+item)?(?!\s+list)"),
    ),
    (
        "event",
        ("event", "calendar"),
        _lead(
            rf"(?:{_MAKE}{_A})?(?:calendar\s+)?event|(?:add\s+to\s+{_OWN}?)?calendar(?=\s*:)|add\s+to\s+{_OWN}?calendar"
        ),
    ),
    ("reminder", ("reminder",), _lead(rf"(?:{_MAKE})?{_A}reminders?{_FOR_ME}")),
    ("event", ("calendar", "diary"), _lead(rf"{_ADD}{_OWN}?(?:calendar|diary)")),
    (
        "todo",
        ("do", "task"),
        _lead(rf"{_ADD}{_OWN}?(?:{_TODO}(?:\s+list)?|list\s+of\s+things\s+to\s+do)"),
    ),
    (
        "todo",
        ("list",),
        _lead(
            rf"(?:add|put)\s+(?:to|on)\s+{_OWN}?(?:{_TODO}\s+|(?P<list>(?:[\w'’&-]+\s+){{0,3}}?))list"
        ),
    ),
    (
        "todo",
        ("list",),
        _lead(rf"{_ADD}{_OWN}?(?P<list>(?:(?!(?:to|on|in|my|the)\s)[\w'’&-]+\s+){{0,3}}?)list"),
    ),
    (
        "alarm",
        ("alarm", "wake"),
        _lead(
            rf"""(?:{_MAKE}{_A}{_INNER}|{_A})
        (?:(?:wake[-\s]?up\s+)?alarms?(?:\s+clock)?|wake[-\s]?up\s+call){_FOR_ME}"""
        ),
    ),
    (
        "timer",
        ("timer", "count"),
        _lead(rf"(?:{_MAKE}{_A}{_INNER}|{_A})(?:timer|count\s?down(?:\s+timer)?){_FOR_ME}"),
    ),
    (
        "reminder",
        ("reminder", "alert", "notification"),
        _lead(rf"{_MAKE}{_A}{_INNER}(?:reminder|alert|notification){_FOR_ME}"),
    ),
    ("event", ("schedule",), _lead(r"schedule(?:\s+an?)?")),
]
# These may come after the time, or after the title: "at 7 wake me", "10 minute timer".
_LATE_LEADS = [
    (
        "reminder",
        _lead(
            rf"\b(?:{_PADDING}[\s,]+){{0,3}}(?:{_REMIND}|{_MAKE}{_A}reminder)(?:\s+(?:of|about)\s+(?:it|this|that)(?=\W*$))?"
        ),
    ),
    ("alarm", _lead(rf"\b(?:{_PADDING}[\s,]+){{0,3}}(?:{_WAKE}|(?:{_MAKE}{_A})?alarm)")),
    ("timer", _lead(r"\b(?:timer|countdown)")),
]
_LATE_WORDS = re.compile(r"remind|notify|alert|wake|alarm|timer|countdown", re.IGNORECASE)

_OPENING = re.compile(rf"(?:{_PADDING}[\s,!]+){{1,6}}", _FLAGS)
_COURTESY = re.compile(
    r"(?:(?:please|pls|plz|kindly|(?:can|could|would)\s+you)[\s,]+){1,3}", _FLAGS
)
_THANKS = re.compile(
    r"(?<!\bsay)[\s,]\s?(?:please|pls|plz|thanks|thank\s+you|thx)[.!?\s]*$", _FLAGS
)


class Lead(Struct, frozen=True):
    kind: str
    body: str
    """The phrase without the lead."""
    list: str | None = None
    before: str | None = None
    """What stood ahead of a lead that did not come first."""


def lead_of(text: str, hint: str | None) -> Lead | None:
    """The lead that the text opens with. A hint allows only leads that agree with it."""
    if padding := _OPENING.match(text):
        text = text[padding.end() :]
    lower = text.lower()
    for kind, needed, pattern in _LEADS:
        for word in needed:
            if word in lower:
                if (match := pattern.match(text)) and _agrees(kind, hint, match[0]):
                    return _read(hint or kind, match)
                break
    return None


def late_lead_of(text: str, hint: str | None) -> Lead | None:
    if not _LATE_WORDS.search(text):
        return None
    for kind, pattern in _LATE_LEADS:
        if hint in (None, kind) and (match := pattern.search(text)):
            before, after = text[: match.start()], text[match.end() :]
            if not before.count('"') % 2 and before.count("“") == before.count("”"):
                return Lead(kind, f"{before.rstrip()} {after.lstrip()}", before=before)
    return None


def without_courtesy(text: str) -> str:
    if opening := _COURTESY.match(text):
        text = text[opening.end() :]
    for _ in range(2):
        if closing := _THANKS.search(text, max(0, len(text) - 24)):
            text = text[: closing.start()].rstrip(", ")
    return text


def _agrees(kind: str, hint: str | None, words: str) -> bool:
    if words.lower().startswith("schedule") and kind == "event":
        return hint is None
    return hint in (None, kind) or (hint != "note" and words.lower().startswith("remind me"))


def _read(kind: str, match: re.Match[str]) -> Lead:
    said = match.groupdict()
    rest = match.string[match.end() :].lstrip().removeprefix(":").lstrip()
    body = f"{said['inner'].strip()} {rest}" if said.get("inner") else rest
    return Lead(kind, body, (said.get("list") or "").strip().lower() or None)
