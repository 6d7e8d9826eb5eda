"""Words that ask for something other than a new item: a question, or a change to one that exists.

Made into a reminder, they would look as if they had been done.
"""

import re

from vyre_planner.parser.ast import Confidence, Weekdays, ambiguous
from vyre_planner.parser.candidates import Candidate, candidates_in
from vyre_planner.parser.en.intents import without_padding
from vyre_planner.parser.en.lexicon import words
from vyre_planner.parser.en.wordlists import FUNCTION_WORDS
from vyre_planner.parser.tokens import Token, tokens_of

_BE = "is|are|am|was|do|does|did|have|will"
_QUESTION = re.compile(
    rf"(?:wh(?:at|en|ich|ere|o)|how)(?:['’]?s|(?: \w+){{0,2}}? (?:{_BE}))\b"
    r"|(?:do|did|am|have|are|will) (?:i|we) |(?:is|are) there |anything (?:on|due|planned)\b"
    r"|(?:show|list)(?: me)?(?: all)?(?= my | what|$)|show me |(?:wh|how|any|is |are ).*\?$",
    re.IGNORECASE,
)
_AGENDA = words("agenda calendar schedule plans planned due next free busy happening overdue day")
_ITEMS = words("alarm alarms timer timers reminder reminders todo todos task tasks event list note")
_ASKING = words("what's whats what anything any got have am are does did all show list coming time")
_MOVING = words("move reschedule postpone push shift delay change bump defer extend switch update")
_MOVING_PHRASE = re.compile(r"(?:put|bring) (?:\w+ ){0,4}(?:off|forward|back) ", re.IGNORECASE)
_ENDING = words(
    "cancel delete remove stop clear pause resume skip dismiss disable rename edit turn"
)
_ALWAYS_A_CHANGE = re.compile(r"snooze\b|mark .* (?:done|completed?)\W*$|tick off ", re.IGNORECASE)
_OR_A_REMINDER = 'To be reminded of these words, start with "remind me to".'


def refuse_a_request(text: str, *, as_reminder: bool) -> None:
    """For words with no intent. `as_reminder` is whether they are being read as a reminder's."""
    text = without_padding(text)
    first = text.partition(" ")[0].lower()
    asks = _QUESTION.match(text)
    shows = first in ("show", "agenda")
    may_move = first in _MOVING or _MOVING_PHRASE.match(text)
    may_end = first in _ENDING or _ALWAYS_A_CHANGE.match(text)
    if not (asks or shows or may_move or may_end):
        return
    tokens = tokens_of(text)
    times = candidates_in(text, tokens, "reminder")
    times = [time for time in times if time.confidence is not Confidence.IDIOM or time.meaning.day]
    if (asks or shows) and _is_about_the_agenda(tokens, times, strictly=as_reminder or not asks):
        raise ambiguous(
            "This is a question, and adds nothing. See the agenda, or search the list. "
            'To keep it, start with "note:".'
        )
    moves = may_move and any(_is_a_new_time(time, times, tokens) for time in times)
    ends = as_reminder and (_ALWAYS_A_CHANGE.match(text) or _ends_an_item(tokens, times))
    if moves or ends:
        raise ambiguous(
            "This is a change, and adds nothing. Find the item, and edit it. " + _OR_A_REMINDER
        )


def _is_about_the_agenda(tokens: list[Token], times: list[Candidate], *, strictly: bool) -> bool:
    """Other questions are notes, or a reminder's words: "did you take your pills? daily at 9".

    `strictly` takes only those with no subject of their own, such as "what's on tomorrow".
    """
    timed = {index for time in times for index in range(time.start, time.end)}
    keys = {t.key for index, t in enumerate(tokens) if index not in timed and t.shape == "word"}
    if keys <= FUNCTION_WORDS | _ASKING | _AGENDA | _ITEMS:
        return True
    if strictly or any(time.meaning.repeats for time in times):
        return False
    has_time = any(time.confidence is not Confidence.LOOSE for time in times)
    return has_time or tokens[0].key.startswith("when") or not keys.isdisjoint(_ITEMS | {"time"})


def _is_a_new_time(time: Candidate, times: list[Candidate], tokens: list[Token]) -> bool:
    """Whether it is where something is moved to: "to friday", "from 2 to 3pm", "by an hour"."""
    meaning, links = time.meaning, {time.first.key, tokens[time.start - 1].key}
    if time.confidence in (Confidence.LOOSE, Confidence.OPENING):
        # A bare figure may be anything else: "to 5 Elm Street", "the thermostat to 19".
        closes = time.end == len(tokens) or any(other.start == time.end for other in times)
        if not closes or (time.clock and time.clock.hour > 12 and not time.clock.half):
            return False
    if meaning.length:
        return not links.isdisjoint(("by", "back", "forward"))
    is_range = isinstance(meaning.day, Weekdays) and meaning.day.is_range
    if time.first.key == "from" and (meaning.end or meaning.last_day or is_range):
        return True
    if "for" in links and tokens[0].key == "reschedule":
        return True
    return not links.isdisjoint(("to", "until"))


def _ends_an_item(tokens: list[Token], times: list[Candidate]) -> bool:
    """True of "cancel my alarm", but not of "cancel the alarm contract"."""
    starts = {time.start for time in times} | {len(tokens)}
    return tokens[0].key in _ENDING and any(
        token.key in _ITEMS
        and (
            after in starts or tokens[after].shape == "sign" or tokens[after].key in FUNCTION_WORDS
        )
        for after, token in enumerate(tokens, 1)
    )
