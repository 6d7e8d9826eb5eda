"""The fields that the words of an add come to. Fields given beside the words win."""

from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.actor import Actor
from vyre_planner.model.fields import Json
from vyre_planner.model.item import FIELDS, MAX_TITLE, Kind
from vyre_planner.model.patch import WHEN, Patch
from vyre_planner.model.settings import Settings
from vyre_planner.parser import Speaker, parse_for
from vyre_planner.when.wall import wall_text
from vyre_planner.when.zones import zone_of

MAX_WORDS = 2000

_AS_PARSED = ("kind", "list", "priority", "tags", "alerts", "hidden_until", "to")
_NOT_OF_EVENTS = ("due", "assignee", "parent")
_PROSE_KINDS = (Kind.NOTE, Kind.JOB)


def speaker_of(actor: Actor, settings: Settings, tz: str | None) -> Speaker:
    """How this caller's words are read, by `planner.add` and `planner.parse` alike."""
    return Speaker(
        zone_of(tz or settings.timezone),
        settings.locale,
        # A zone that is given holds for the recipient too.
        people=dict.fromkeys(settings.zones_by_name()) if tz else settings.zones_by_name(),
        contacts=actor.contacts,
        name=actor.person,
        may_add_events=actor.is_person or actor.is_member or actor.is_trusted,
    )


def with_words(patch: Patch, text: str, actor: Actor, settings: Settings, now: int) -> Patch:
    speaker = speaker_of(actor, settings, patch.tz)
    if patch.has_any(_NOT_OF_EVENTS):
        speaker = replace(speaker, may_add_events=False)
    said = _Words(text, patch, speaker, now).fields()
    given = patch.values
    if said.get("kind", patch.kind) in _PROSE_KINDS and patch.has_any(("title", "body")):
        said["body"] = _whole_text(said, patch)
        given = {name: value for name, value in given.items() if name != "body"}
    values = FIELDS.parse({name: said[name] for name in said if name not in given}) | given
    whole = Patch.of(values)
    # As in "remind me to buy milk", or in any words beside a due date.
    is_a_todo = not whole.has_time or ("due" in patch and patch.kind is None)
    if "kind" in said and whole.kind is Kind.REMINDER and is_a_todo:
        return Patch.of(values | {"kind": Kind.TODO})
    return whole


def _whole_text(said: Json, patch: Patch) -> str | None:
    """A note's or a job's words are its content, so a title or body beside them replaces none."""
    words = said.get("body")
    if words is None and patch.title not in (None, said["title"]):
        words = said["title"]
    return "\n\n".join(dict.fromkeys(filter(None, (words, patch.body)))) or None


class _Words:
    """The words of one add, beside the fields that came with them."""

    def __init__(self, text: str, patch: Patch, speaker: Speaker, now: int) -> None:
        self._text, self._patch, self._speaker, self._now = text, patch, speaker, now
        self._has_when = patch.has_any((*WHEN, "repeat"))

    def fields(self) -> Json:
        text, patch, kind = self._text, self._patch, self._patch.kind
        if kind is Kind.NOTE and len(text) > MAX_TITLE:
            return _note(text)
        if len(text) > MAX_WORDS and kind:
            raise bad_input(
                f"text has {len(text):,} characters, and at most {MAX_WORDS:,} are read. "
                "Put the rest in body."
            )
        parsed = self._reading()
        if parsed is None and kind in _PROSE_KINDS:
            return _title_and_body(text)
        if parsed is None:
            return {"title": text.strip()} if kind or patch.has_time else _note(text)
        found = {name: parsed[name] for name in _AS_PARSED if name in parsed}
        is_prose = parsed["kind"] in _PROSE_KINDS
        found |= _title_and_body(parsed["title"]) if is_prose else {"title": parsed["title"]}
        return found | self._times(parsed)

    def _parse(self, text: str, kind: Kind | None) -> Json | None:
        return parse_for(self._speaker, text, now=self._now, kind=kind and str(kind))

    def _reading(self) -> Json | None:
        """What the parser makes of the words. None if they are only a title."""
        kind = self._patch.kind
        parsed = self._parse(self._text, kind)
        if parsed is None and kind is None:
            # With no intent, they are a reminder only if they or a field give a time.
            parsed = self._parse(self._text, Kind.REMINDER)
            if parsed and not (parsed.get("ambiguous") or parsed.get("at") or self._has_when):
                return None
        if parsed is None or not parsed.get("ambiguous"):
            return parsed
        return None if self._lack_only_a_time() else self._reading_with_a_time(parsed["reason"])

    def _lack_only_a_time(self) -> bool:
        """Whether a field gives all that the words lack, as a length does for the timer "pasta"."""
        if not self._patch.kind or not self._patch.has_any((*WHEN, "duration_ms", "waits_on")):
            return False
        return not (self._parse(self._text, Kind.TODO) or {}).get("ambiguous")

    def _reading_with_a_time(self, reason: str) -> Json:
        """Words that name their kind and leave the time to a field, as "event lunch" with `at`.

        They are read with a time put after them, which the field then replaces.
        """
        patch = self._patch
        endings = ["for 1 minute"] if patch.has_any(("at", "in_ms", "duration_ms")) else []
        if patch.has_any(("at", "in_ms", "wall")):
            endings.append(f"at {wall_text(patch.wall) if patch.wall else '23:59'}")
        for ending in endings:
            parsed = self._parse(f"{self._text} {ending}", patch.kind) or {}
            if parsed.get("at") and (parsed["kind"] == Kind.TIMER) == ending.startswith("for"):
                return parsed
        raise PlannerError("ambiguous", f"{quoted(self._text)}: {reason}")

    def _times(self, parsed: Json) -> Json:
        """The time fields of the words, less any part that a field gives."""
        patch, at = self._patch, parsed.get("at")
        has_instant = patch.has_any(("at", "in_ms"))
        has_day, has_wall = has_instant or patch.has_any(("date", "due")), "wall" in patch
        if parsed["kind"] == Kind.TIMER:
            return {} if has_day or has_wall else {"duration_ms": parsed.get("duration_ms")}
        # A zone that the words name is the item's own. With none, it follows its recipient's.
        usual = self._speaker.zone_for(parsed.get("to", ())).key
        found: Json = {} if parsed["tz"] == usual else {"tz": parsed["tz"]}
        if parsed.get("end") and at is not None and "end" not in patch:
            found["duration_ms"] = parsed["end"] - at
        elif parsed.get("end"):
            found["end"] = parsed["end"]
        if rule := parsed.get("repeat"):
            found["repeat"] = {k: v for k, v in rule.items() if not (has_day and k == "start")}
        if has_instant:
            return found
        if parsed.get("wall"):
            found["wall"] = parsed["wall"]
        elif at is not None and not (rule or has_day or has_wall):
            return found | {"in_ms": at - self._now}
        if parsed.get("date") and not has_day and not (rule and has_wall):
            found["date"] = parsed["date"]
            if not rule and not has_wall and at is not None:
                found["at"] = at
        return found


def _note(text: str) -> Json:
    return {"kind": Kind.NOTE, **_title_and_body(text)}


def _title_and_body(text: str) -> Json:
    """Text of several lines, or too long for a title, is the body, under its first line."""
    text = text.strip()
    if len(text) <= MAX_TITLE and "\n" not in text:
        return {"title": text}
    line = text.splitlines()[0]
    return {"title": line if len(line) <= 80 else f"{line[:79]}…", "body": text}
