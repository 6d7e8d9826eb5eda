"""The commands that answer a ring. With no id, they mean the one thing that is ringing."""

import time
from contextlib import suppress

import click

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.surfaces.cli import ids, params
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.format import echo, warn_if_not_running
from vyre_planner.surfaces.cli.params import complete_items
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.client.space import Json

_BEFORE_A_TIME = ("until", "till", "for", "in", "at")

_any_ids = click.argument("given", metavar="[ID]...", nargs=-1, shell_complete=complete_items)
_by = click.option("--by", metavar="NAME", help="Who answered, for the record.")


def _the_one(rings: list[Json]) -> Json:
    if not rings:
        raise PlannerError("not_found", "Nothing is ringing. Give an id: planner list shows them.")
    if len(rings) > 1:
        some = ", ".join(f"{ids.short(r['item'])} {quoted(r['title'])}" for r in rings[:5])
        raise PlannerError("ambiguous", f"{len(rings)} things are ringing. Give an id: {some}.")
    return {"firing": rings[0]["firing"]}


def _answer(session: Session, tool: str, input: Json, lead: str, by: str | None = None) -> None:
    answer = session.call(tool, input | ({"by": by} if by else {}))
    if session.json:
        session.emit(answer)
    elif answer.get("already"):
        echo(session, answer["item"], "Nothing to answer")
        if answer["item"].get("repeat") and answer["item"]["state"] == "open":
            session.say(("For its next round, use planner skip. To end it, planner delete.", "dim"))
    elif (answer["firing"] or {}).get("early") and not input.get("skip"):
        echo(session, answer["item"], "Alert snoozed" if answer.get("until") else "Alert ended")
    else:
        echo(session, answer["item"], lead)


def _answer_each(
    session: Session, tool: str, given: tuple[str, ...], lead: str, by: str | None
) -> None:
    # All are looked up first, so that one mistyped id changes nothing.
    targets = ids.targets(session.space, given)
    for target in targets or [_the_one(session.call("planner.ringing"))]:
        _answer(session, tool, target, lead, by)


@command("done", examples=["planner done", "planner done k3f9 x7q2"])
@_any_ids
@_by
@params.round_flag
def done(session: Session, given: tuple[str, ...], by: str | None, round: int | str | None) -> None:
    """Answer a ring, or finish an item.

    An ID is an item's, a firing's or a ring key. With none: the one thing that is ringing.
    """
    if round is not None and len(given) != 1:
        raise click.UsageError("--round takes one ID.")
    if round is None:
        _answer_each(session, "planner.done", given, "Done", by)
    else:
        input = ids.target(session.space, given[0]) | _round(round)
        _answer(session, "planner.done", input, "Done", by)


@command("ack", examples=["planner ack k3f9 --by on-call"])
@_any_ids
@_by
def ack(session: Session, given: tuple[str, ...], by: str | None) -> None:
    """The same as done."""
    _answer_each(session, "planner.done", given, "Done", by)


@command("dismiss", examples=["planner dismiss", "planner dismiss k3f9"])
@_any_ids
@_by
def dismiss(session: Session, given: tuple[str, ...], by: str | None) -> None:
    """Stop a ring without doing the thing.

    A one-off ends with it. A todo stays open, and a repeat goes on.
    """
    _answer_each(session, "planner.dismiss", given, "Dismissed", by)


@command("skip", examples=["planner skip k3f9", "planner skip k3f9 --round thursday"])
@click.argument("id", shell_complete=complete_items)
@params.round_flag
def skip(session: Session, id: str, round: int | str | None) -> None:
    """Skip a round of a repeat: the next, unless you say which.

    To undo it: planner edit ID --round WHEN --reset
    """
    input = ids.target(session.space, id) | _round(round) | {"skip": True}
    _answer(session, "planner.done", input, "Skipped")


def _round(round: int | str | None) -> Json:
    return {} if round is None else {"round": round}


@command(
    "snooze",
    examples=["planner snooze", "planner snooze 10m", "planner snooze k3f9 until tomorrow 9am"],
)
@click.argument("words", metavar="[ID] [LENGTH | until TIME]", nargs=-1)
@click.option("--minutes", type=int, help="Instead of the words.")
@click.option("--until", type=params.moment, metavar="TIME", help="Instead of the words.")
@_by
def snooze(session: Session, words: tuple[str, ...], by: str | None, **flags: object) -> None:
    """Ring again later: in 9 minutes, unless you say when."""
    rings = session.call("planner.ringing")
    target, rest = _id_first(session, " ".join(words).split(), rings)
    when = _when(rest) | {name: value for name, value in flags.items() if value is not None}
    _answer(session, "planner.snooze", (target or _the_one(rings)) | when, "Snoozed", by)
    warn_if_not_running(session)


def _id_first(
    session: Session, words: list[str], rings: list[Json]
) -> tuple[Json | None, list[str]]:
    """The id, if the words start with one, and the other words. "25m" could be either."""
    first = words[0].lower() if words else ""
    is_ringing = any(ring[id].startswith(first) for ring in rings for id in ("item", "firing"))
    is_time = not words or first in _BEFORE_A_TIME or _length_ms(words) is not None
    if is_time and not (is_ringing and len(first) >= ids.SHORT):
        return None, words
    try:
        return ids.target(session.space, first), words[1:]
    except PlannerError as error:
        meaning = session.call("planner.parse", {"text": " ".join(words), "kind": "reminder"})
        if error.code != "not_found" or not (meaning and meaning.get("at")):
            raise
        return None, words


def _length_ms(words: list[str]) -> int | None:
    with suppress(ValueError):
        return params.duration_ms(" ".join(words))
    return None


def _when(words: list[str]) -> Json:
    if not words:
        return {}
    lead = words[0].lower()
    rest = words[1:] if lead in _BEFORE_A_TIME else words
    ms = None if lead in ("until", "till", "at") else _length_ms(rest)
    if ms is None:
        return {"until": params.moment(" ".join(words if lead == "in" else rest))}
    return {"until": time.time_ns() // 10**6 + ms} if ms % 60_000 else {"minutes": ms // 60_000}
