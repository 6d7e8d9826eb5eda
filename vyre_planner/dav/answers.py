"""Answers from a phone, which may come long after they were given.

Each goes to a ring that was due at or before the phone's time for it, and never to a later one.
"""

from vyre_planner.dav.habits import Answer
from vyre_planner.dav.planner import Planner, ignoring
from vyre_planner.host import Json
from vyre_planner.when.wall import SECOND


async def answer_alarm(planner: Planner, id: str, answer: Answer) -> None:
    """Dismiss or snooze. The item itself stays open."""
    found = await planner.call("get", item=id)
    targets = _targets(found, answer.at)
    # A snooze that is over or too long leaves the ring as it is, which loses nothing.
    with ignoring("bad_input"):
        if answer.snooze_until is None:
            for target in targets:
                await planner.call("dismiss", keep=True, **target, **_credit(planner))
        elif answer.snooze_until > planner.now() and targets:
            await planner.call(
                "snooze", until=answer.snooze_until, **targets[0], **_credit(planner)
            )


async def answer_round(planner: Planner, id: str, done_at: int) -> None:
    """Tick a repeating reminder."""
    found = await planner.call("get", item=id)
    view, targets = found["item"], _targets(found, done_at)
    is_idle = not any(firing["state"] == "ringing" for firing in found["firings"])
    # Quiet hours may be holding the round, or the next may be counted from this answer.
    if not targets and is_idle and view["at"] is not None and view["at"] <= done_at:
        targets = [{"item": id}]
    for target in targets:
        await planner.call("done", **target, **_credit(planner))


def _targets(found: Json, at_ms: int) -> list[Json]:
    """What an answer given at this time is for, newest first."""
    firings = found["firings"]
    due = [firing for firing in firings if firing["due"] * SECOND <= at_ms]
    if ringing := [firing for firing in due if firing["state"] == "ringing"]:
        return [{"key": firing["key"]} for firing in ringing]
    is_snoozed = found["item"]["snooze_until"] is not None
    return [{"item": found["item"]["id"]}] if is_snoozed and due and due == firings else []


def _credit(planner: Planner) -> Json:
    login = planner.login
    return {"by": f"CalDAV ({login.app})"} if login.caller.is_person else {}
