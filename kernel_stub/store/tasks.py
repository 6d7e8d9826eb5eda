"""Tasks: one table of moves, and who may make each."""

from typing import Any, NamedTuple

from kernel_stub.callers import OWNER, Caller
from kernel_stub.errors import KernelError, nearest, shown
from kernel_stub.store.rows import Json

LIVE = ("waiting", "ready", "working", "needs_check", "stuck")
ENDED = ("done", "skipped")
_EDITABLE = ("title", "note", "due", "form", "parent", "doer")


class Move(NamedTuple):
    starts: tuple[str, ...]
    ends: str
    event: str
    parties: tuple[str, ...]
    """Who may make it, beside the person."""


MOVES = {
    "release": Move(("waiting",), "ready", "task.edited", ("doer", "assigner")),
    "start": Move(("ready", "stuck"), "working", "task.started", ("doer",)),
    "stall": Move(("working",), "stuck", "task.edited", ("doer",)),
    "complete": Move(LIVE[1:], "done", "task.completed", ("doer",)),
    "skip": Move(LIVE, "skipped", "task.skipped", ("doer", "assigner")),
    "reopen": Move(ENDED, "ready", "task.reopened", ("doer", "assigner")),
}


def _keeps(task: Json, caller: Caller) -> bool:
    """A module keeps the Tasks that carry its form: it may do all but complete them."""
    return caller.module is not None and caller.module in task.get("form", ())


def _is_trusted(task: Json, caller: Caller) -> bool:
    return not task.get("outward") and any(m in task.get("form", ()) for m in caller.trusted_by)


def _may_name(doer: str, task: Json, caller: Caller) -> bool:
    """Only the owner gives work to an agent. A trusted member may hand it to another person."""
    is_a_person = doer == OWNER or doer.startswith("person:")
    return caller.is_person or (is_a_person and caller.is_member and _is_trusted(task, caller))


def _check_party(task: Json, caller: Caller, act: str, parties: tuple[str, ...]) -> None:
    names = (caller.source, caller.name)
    if caller.is_person or any(task.get(party) in names for party in parties):
        return
    if "checker" not in parties and _is_trusted(task, caller):
        return
    if act == "complete" or not _keeps(task, caller):
        who = " or ".join(f"its {party} ({task.get(party)})" for party in parties)
        message = f"{caller.name} may not {act} this Task. That is for the person or {who}."
        raise KernelError("denied", message)


def _check_form(given: Json) -> None:
    if not isinstance(given.get("form") or {}, dict):
        raise KernelError("bad_input", f"form cannot be {shown(given['form'])}. Give an object.")


def requested(given: Json, caller: Caller) -> Json:
    _check_form(given)
    task = {"state": "ready", "doer": OWNER, "assigner": caller.party, "output": {"kind": "note"}}
    task |= {name: value for name, value in given.items() if value is not None}
    if task["state"] not in LIVE[:2]:
        raise KernelError(
            "bad_input", f"A Task starts waiting or ready, not {shown(task['state'])}."
        )
    own = task["assigner"] == caller.party and task["doer"] in (OWNER, caller.party)
    if not (own or _keeps(task, caller) or _may_name(str(task["doer"]), task, caller)):
        raise KernelError("denied", f"{caller.name} may not name a doer. Only the person does.")
    return task


def edited(task: Json, given: Json, caller: Caller) -> Json:
    """The fields to write. A form is merged by its top keys, each of which is someone's own."""
    _check_party(task, caller, "edit", ("doer", "assigner"))
    _check_form(given)
    for name in given:
        if name not in _EDITABLE:
            hint = nearest(name, _EDITABLE)
            raise KernelError("bad_input", f"A Task's {shown(name)} cannot be edited. {hint}")
    if "doer" in given:
        given = {**given, "doer": given["doer"] or OWNER}
        # A Task that a module keeps passes from one member to the next, or back to the owner.
        doers = {str(given["doer"]), task["doer"]} - {OWNER}
        passes_on = _keeps(task, caller) and all(one.startswith("person:") for one in doers)
        is_free = passes_on or _may_name(str(given["doer"]), task, caller)
        if given["doer"] != task["doer"] and not is_free:
            raise KernelError("denied", f"{caller.name} may not change the doer. The person does.")
    if given.get("form") is None:
        return given
    form = task.get("form", {}) | given["form"]
    return {**given, "form": {key: part for key, part in form.items() if part is not None}}


def moved(task: Json, act: str, caller: Caller, now: int) -> tuple[Json, str]:
    """The fields to write, and the event's type."""
    if act not in MOVES:
        raise KernelError("bad_input", f"{shown(act)} is not a move. {nearest(act, MOVES)}")
    move, state = MOVES[act], task["state"]
    checking = act == "complete" and state == "needs_check"
    _check_party(task, caller, act, ("checker",) if checking else move.parties)
    if state not in move.starts:
        message = f"Cannot {act} a Task that is {state}. It must be {' or '.join(move.starts)}."
        raise KernelError("bad_input", message)
    if act == "reopen" and (task.get("checker") or task.get("outward")):
        message = "A Task with a checker or an outward act cannot be reopened. Request a new one."
        raise KernelError("denied", message)
    if act == "complete" and task.get("checker") and not checking:
        return {"state": "needs_check"}, "task.edited"
    # A live Task has `ended` only if an import gave it.
    ended = task.get("ended", now) if move.ends in ENDED else None
    return {"state": move.ends, "ended": ended}, move.event


def changed(task: Json, act: str, given: Any, caller: Caller, now: int) -> tuple[Json, str]:
    if act == "move":
        return moved(task, given, caller, now)
    if act != "update":
        raise KernelError("bad_input", "A Task is never deleted. Skip it instead.")
    return edited(task, given, caller), "task.edited"
