"""The intent of a phrase: the words that say what kind of item it makes, such as "remind me".

An intent usually opens the phrase, but may come later. In these patterns a space stands for
any run of white space.
"""

import re
from functools import cache

from msgspec import Struct

_PADDING = (
    "(?:please|pls|plz|kindly|hey|hi|hello|ok|okay|oh|um|so|and|also|just|now|olly|alexa|siri|vyre"
    "|google|cortana|assistant|good (?:morning|evening|night)"
    "|(?:make|be) sure(?: to| you|(?: that)?(?= (?:an?|my|the) ))"
    "|(?:do|help me|computer|echo)(?=,? (?:set|remind|wake|add|create) )"
    "|(?:remember|do(?:n['’]?t| not) forget) to(?= wake me| set an alarm (?:for|at) )"
    "|(?:can|could|would|will) (?:you|u)(?: mind)?|you (?:need to|have to|must|should)"
    "|go ahead and|is it possible(?: for you)? to|let['’]?s"
    "|i(?: would like|['’]d like| want| need) you to)"
)
_I_WANT = "i(?: want| need| have| would like|['’]d like| wish| require)"
_I_WILL = f"(?:{_I_WANT} to|i wanna|i(?:['’]ve)? (?:gotta|got to)|i must|i should|need to)"
_VERB = (
    "(?:(?:the )?set|setting|setup|create|make|add|start|put|place|schedule|ring|give|get|new"
    "|begin|run|program|activate|enable|sound|send|need|have|book|mark"
    "|(?:turn|switch)(?= on| (?:my|the) alarm on)"
    # "Fix an alarm" asks for one, where "fix the alarm" does not.
    "|(?:keep|fix|arrange|prepare|do|assign|save|enter|insert|signal|trigger|raise|issue|provide"
    "|generate|initiate|establish|play|request|include)(?= an? ))(?: up| on| in)?(?: me)?"
)
_MAKE = f"(?:(?:{_I_WILL} |(?:can|could|may) i )?{_VERB}|(?!i have){_I_WANT}) "
_A = "(?:(?:an?|the|my|one|another) )?(?:(?:new|recurring|repeating|early|quick) )?"
_MY = "(?:(?:my|the|our|a) )?"
# Words between the verb and the noun are read with the rest: "set a 10 minute pasta timer".
_INNER = r"(?P<inner>(?:(?!(?:to|for|about|on|in|off|rid|set) )\S+ ){0,10}?)"
_SET = (
    r"(?: (?:for me|needed|required|ready"
    r"|(?:in|on|to) (?:my |the )?calendar|(?:should |to )?go off|on(?= for| at)"
    r"|(?:(?:needs to|should|must|to) be |is )?set)\b)?"
)
_ADD = rf"(?:{_I_WANT} to )?(?:add|put|include|insert|write|stick|place|append)"
_ADD_TO = rf"{_ADD} (?P<inner>\S.*?)\s(?:to|on|onto|in|into) {_MY}"
_NAME = r"(?P<list>(?:(?!(?:to|on|in|my|the|do) )[\w'’&-]+ ){0,3}?)"
_TODO = r"(?:to[-\s]?do(?:['’]?s)?|tasks?)"
_LIST = (
    rf"(?:(?P<day>today|tomorrow)['’]?s )?{_NAME}(?:{_TODO}(?: list)?|list(?: of things to do)?)"
)
# The noun, and not the verb of "todo list the flat".
_THE_LIST = r" lists?\b(?! (?:the|my|our|an?|all) )"
_REMIND = "(?:remind|notify|alert|ping|nudge|buzz) (?:me|us)(?: again)?"
_WAKE = "(?:wake|awaken|alarm|get(?= me up)) (?:me|us)(?: up)?"
_WAKE_UP = r"wake[-\s]?up"
_ALARM = (
    rf"(?:(?:{_WAKE_UP} |reminder )?alarms?(?: clock)?|{_WAKE_UP} (?:call|alert|reminder|time))"
)
_FORGET = "do(?:n['’]?t| not) (?:let me )?forget"

# Tried in order: a kind, its cue words, and the pattern. A pattern is compiled only once a text
# holds one of its cues, which keeps start-up short.
_OPENING_INTENTS = (
    ("task", "/later", "/later"),
    (
        "note",
        "note",
        f"(?:{_MAKE}|take |write ){_A}(?:quick )?note (?:of|about|saying|to(?! self))",
    ),
    (
        "note",
        "note",
        f"(?:(?:{_MAKE}|take |write ){_A})?(?:quick )?note(?: to self| down)?(?: that)?",
    ),
    ("note", "down", "(?:jot|write) down(?: that)?"),
    ("alarm", "alarm", f"{_REMIND} (?:with|by|using) (?:an? )?alarm"),
    ("reminder", "remind notify alert ping nudge buzz", f"{_REMIND}|remind(?:me)?"),
    ("reminder", "rmd rmnd", "rmn?d me"),
    ("todo", "[", r"\[\s?\]"),
    ("reminder", "remember tell", rf"(?:(?:{_I_WANT} to |help me )?remember|tell me)(?= to\b)"),
    ("reminder", "know tell", r"(?:let me know|tell me)(?= (?:at|in|on|tomorrow|tonight|every)\b)"),
    ("reminder", "know tell", "(?:let me know|tell me) when it(?: is|['’]?s)(?= \\d| noon)"),
    ("reminder", "forget", _FORGET),
    ("reminder", "reminded notified alerted", f"{_I_WANT} to be (?:reminded|notified|alerted)"),
    (
        "alarm",
        "wake alarm get",
        rf"{_WAKE}|(?:{_WAKE_UP}|wake)(?= (?:at|in|by|on|tomorrow|every)\b| \d|$)",
    ),
    (
        "alarm",
        "wake woke up",
        f"(?:{_I_WILL}|(?:make|help|let) me|make sure (?:that )?i(?:['’]m| am)?) "
        "(?:wake(?: up)?|get up|(?:be )?(?:up|awake|a?woken(?: up)?|awakened|waked up))",
    ),
    ("alarm", "wake", rf"(?:ring|call|buzz)(?: me)? (?P<inner>\S.*?)\sto {_WAKE}"),
    ("todo", "do task", f"(?:{_MAKE}{_A})?(?:to-?do|to do|task)(?: item)?(?!{_THE_LIST})"),
    ("event", "event", f"(?:{_MAKE}{_A})?(?:calendar )?event(?! reminder)"),
    ("event", "calendar", rf"calendar(?=\s*:)|{_ADD} (?:to|on|in) {_MY}calendar"),
    ("reminder", "reminder", f"(?:{_MAKE})?{_A}(?:calendar |event )?reminders?(?! alarm){_SET}"),
    ("event", "calendar diary", f"{_ADD_TO}(?:calendar|diary)"),
    ("todo", "list do task", f"{_ADD} (?:to|on) {_MY}{_LIST}"),
    ("todo", "list", f"(?:(?:on|to|in) )?{_MY}{_LIST}(?:(?:[,:]| should)? {_ADD}|(?=:))"),
    (
        "todo",
        "added put",
        rf"(?:{_I_WANT}|can) (?P<inner>\S.*?)\s(?:(?:to )?be )?"
        f"(?:added|put) (?:to|on|in) {_MY}{_LIST}",
    ),
    (
        "todo",
        "groceries shopping",
        f"{_ADD_TO}(?P<list>groceries|shopping)(?! list)(?= [#!]|\\W*$)",
    ),
    ("todo", "update", f"update {_MY}{_LIST} with"),
    ("todo", "list do task", f"{_ADD_TO}{_LIST}"),
    ("alarm", "alarm", f"let {_A}{_ALARM} (?:ring|sound|go off)"),
    ("alarm", "alarm wake", f"(?:{_MAKE}{_A}{_INNER}|{_A}){_ALARM}{_SET}"),
    ("alarm", "wake", f"{_MAKE}{_A}{_WAKE_UP}"),
    (
        "timer",
        "timer count",
        rf"(?:{_MAKE}{_A}{_INNER}|{_A})(?:timer|count\s?down(?: timer)?){_SET}",
    ),
    (
        "reminder",
        "reminder alert notification",
        f"{_MAKE}{_A}{_INNER}(?:reminder|alert|notification){_SET}",
    ),
    ("timer", "time", r"time(?: me for)?(?= \d)"),
    ("event", "schedule", "schedule(?! (?:is|was|for|of) )(?: an?)?"),
)
# These may come after the time, or after the title: "at 7 wake me", "10 minute timer".
_POLITELY = rf"\b(?:{_PADDING},? ){{0,3}}"
_LATER_INTENTS = (
    (
        "reminder",
        "remind notify alert",
        f"{_POLITELY}(?P<asks>{_REMIND}|{_MAKE}{_A}reminder)"
        r"(?: (?:of|about) (?:it|this|that)(?=\W?$))?",
    ),
    (
        "alarm",
        "wake alarm",
        f"{_POLITELY}(?:(?P<asks>{_WAKE}|{_MAKE}{_A}{_ALARM})|{_ALARM})",
    ),
    ("timer", "timer countdown", r"\b(?:timer|countdown)"),
)
_CUES = re.compile(
    "|".join({re.escape(word): 0 for _, cues, _ in _OPENING_INTENTS for word in cues.split()})
)

_OPENING = re.compile(
    rf"(?:[-*•>]\s+)?(?:{_PADDING}[\s,!]+){{0,6}}(?:[/!](?!later\b))?", re.IGNORECASE
)
_QUESTION = re.compile("can|could|would|will|possible")
_COURTESY = re.compile(
    r"(?:(?:please|pls|plz|kindly|(?:can|could|would) you),? ){1,3}", re.IGNORECASE
)
_THANKS = re.compile(
    r"(?<!\bsay)(?<!\bwrite)(?<!\bsend)[ ,] ?(?:please|pls|plz|thanks|thank you|thx)[.!?]*$",
    re.IGNORECASE,
)


class Intent(Struct, frozen=True):
    kind: str
    body: str
    """The phrase without the words of its intent."""
    list: str | None = None
    before: str = ""
    """What stood ahead of an intent that did not come first."""
    asks: bool = False
    """Whether such an intent is a request, and not just a noun."""


def opening_intent(text: str, hint: str | None) -> Intent | None:
    """The intent that the text opens with. A hint allows only intents that agree with it."""
    lower = text.lower()
    if not _CUES.search(lower):
        return None
    start = len(text) - len(without_padding(text))
    if _QUESTION.search(lower, 0, start):
        text = text.removesuffix("?")
    for kind, cues, pattern in _OPENING_INTENTS:
        match = _matcher(cues, pattern, lower)
        found = match and match.match(text, start)
        if found and _agrees(kind, hint, found[0].lower()):
            return _read(hint or kind, found)
    return None


def later_intent(text: str, hint: str | None) -> Intent | None:
    lower = text.lower()
    if not _CUES.search(lower):
        return None
    for kind, cues, pattern in _LATER_INTENTS:
        match = _matcher(cues, pattern, lower) if hint in (None, kind) else None
        if found := match and match.search(text):
            before, after = text[: found.start()], text[found.end() :]
            if not before.count('"') % 2 and before.count("“") == before.count("”"):
                asks = bool(found.groupdict().get("asks"))
                return Intent(kind, f"{before.rstrip()} {after.lstrip()}", None, before, asks)
    return None


def without_padding(text: str) -> str:
    """Without what may come before an intent: "please", a bullet, a chat command's slash."""
    return text[padding.end() :] if (padding := _OPENING.match(text)) else text


def without_courtesy(text: str) -> str:
    if opening := _COURTESY.match(text):
        text = text[opening.end() :]
    for _ in ("please", "thanks"):
        closing = _THANKS.search(text, max(0, len(text) - 24))
        if not closing:
            break
        text = text[: closing.start()].rstrip(", ")
    return text


def _matcher(cues: str, pattern: str, lower: str) -> re.Pattern[str] | None:
    for cue in cues.split():
        if cue in lower:
            return _compiled(pattern)
    return None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    spaced = pattern.replace(" ", r"\s++")
    return re.compile(rf"(?:{spaced})(?![\w'’]|-\w)", re.IGNORECASE | re.DOTALL)


def _agrees(kind: str, hint: str | None, intent: str) -> bool:
    if kind == "event" and intent.startswith("schedule") and "event" not in intent:
        return hint is None
    return hint in (None, kind) or (hint in ("todo", "alarm") and intent.startswith("remind me"))


def _read(kind: str, match: re.Match[str]) -> Intent:
    said = match.groupdict("")
    rest = match.string[match.end() :].lstrip().removeprefix(":").lstrip()
    body = " ".join(filter(None, (said.get("inner", "").strip(), rest, said.get("day"))))
    return Intent(kind, body, said.get("list", "").strip().lower() or None)
