"""What holds for any words, on seeded phrases."""

import random

from tests.parser.reading import NOW, read
from vyre_planner import parse
from vyre_planner.parser.en.lexicon import SPELLINGS, SYMBOLS
from vyre_planner.parser.phrase import KINDS

KNOWN = sorted({*SPELLINGS, *(word for words in SYMBOLS.values() for word in words)})
PIECES = """at|on|in|by|for|from|to|until|every|every other|next|last|this|the|of|and|a|past|before
|after|starting|except|ago|after done|times|0|1|2|5|12|13|24|31|60|730|2027|9999|99999999999|1st|2nd
|31st|0th|7:30|0:00|24:00|7.30|1.5|1/2|0/0|25/12|2027-03-28|2027-03-28T02:30|0001-01-01|9999-12-31
|5pm|12am|noon|midnight|tonight|tomorrow|friday|may|day|hours|months|UTC+14|Tokyo time|-|,|.|"|'|(
|#tag|!!|FREQ=DAILY|²|İ|٣|🎂|\x00|\ud800""".replace("\n", "").split("|")
LEADS = ("", "alarm", "timer", "remind me", "remind me about", "todo", "event", "/later", "note:")
ZONES = ("UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati")
# None is a word of time, of joining or of politeness.
NOUNS = ("Zoë", "lamp", "kiwi", "Oslo", "piano", "🎂", "e-bike", "O'Neil")


def jumbles(seed, count, extra=()):
    dice = random.Random(seed)
    for _ in range(count):
        pools = dice.choices((PIECES, KNOWN, extra or PIECES), (6, 1, 2), k=dice.randint(1, 6))
        yield dice, " ".join((dice.choice(LEADS), *map(dice.choice, pools)))


def is_item(answer):
    return bool(answer) and not answer.get("ambiguous")


def test_no_text_raises_and_no_time_is_past():
    timed = 0
    for dice, text in jumbles(1, 6000):
        now = NOW + dice.randrange(400 * 86_400_000)
        answer = parse(text, now=now, tz=dice.choice(ZONES), kind=dice.choice((None, None, *KINDS)))
        if is_item(answer) and answer["at"] is not None:
            timed += 1
            assert answer["at"] > now, text
    assert timed > 300


def test_case_and_spacing_change_nothing():
    def gist(answer):
        if not is_item(answer):
            return bool(answer)
        return answer | {"title": answer["title"].upper().split()}

    for dice, text in jumbles(2, 1500):
        gaps = (dice.choice((" ", "  ", "\t", "\u00a0")) for _ in text)
        retyped = "".join(next(gaps) + word.upper() for word in text.split())
        assert gist(read(f"{retyped}\r\n")) == gist(read(text)), text


def test_the_words_of_a_title_are_never_lost():
    kept = 0
    for _, text in jumbles(3, 3000, NOUNS):
        if is_item(answer := read(text)):
            nouns = [word for word in text.split() if word in NOUNS]
            kept += len(nouns)
            assert all(answer["title"].count(noun) == nouns.count(noun) for noun in nouns), text
    assert kept > 500
