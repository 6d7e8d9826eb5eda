"""A job that waits on another item has no time, until that item is done and gives it one."""

from vyre_planner.engine import occurrences, schedule
from vyre_planner.engine.change import Change
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model import events
from vyre_planner.model.item import Item, State
from vyre_planner.model.patch import Patch


def is_waiting(item: Item) -> bool:
    return item.waits_on is not None and item.at is None and item.is_open


def check(change: Change, job: Item, patch: Patch) -> None:
    """After a patch: a job has a time or waits, and whichever it was given last holds."""
    old = change.before.get(job.id)
    if old and job.waits_on == old.waits_on:
        if is_waiting(old) and job.at is not None:
            job.waits_on = None
    elif job.waits_on:
        _begin_waiting(change, job, job.waits_on, patch)
    elif old and job.at is None:
        raise bad_input("Without waits_on, this job would never run. Give at as well.")


def _begin_waiting(change: Change, job: Item, id: str, patch: Patch) -> None:
    if job.repeat or (patch.has_time and job.at is not None):
        raise bad_input("A job with waits_on runs once, when that item is done. Give it no time.")
    awaited = change.item(id)
    if awaited is job or not awaited.is_open:
        raise bad_input(f"This job cannot wait on {quoted(awaited.title)}. Give another open item.")
    job.at = job.wall = job.date = job.progress.broken = None
    occurrences.drop_snooze(job)


def problem_with(id: str, awaited: Item | None) -> str | None:
    """Why a job that waits on this item would wait for ever."""
    if awaited and (awaited.is_open or awaited.state is State.DONE):
        return None
    fate = "cancelled" if awaited and awaited.deleted_at is None else "deleted"
    return (
        f"It waits on {id}, which was {fate}, so it will not run. "
        "Bring that item back, or give this job at or another waits_on."
    )


def follow(change: Change, id: str) -> None:
    """Make the job due now if what it waits on is done, and give it a problem if that is gone."""
    job = change.find(id)
    if not (job and job.waits_on and is_waiting(job)):
        return
    awaited = change.find(job.waits_on)
    if (problem := problem_with(job.waits_on, awaited)) != job.progress.broken:
        job.progress.broken = problem
        change.emit(events.Changed(id, job.kind, ["problem"]))
    if awaited and awaited.state is State.DONE:
        now = Patch.of({"at": change.now})
        schedule.set_times(job, now, change.settings, change.now, past=True)
        change.announce(job)
