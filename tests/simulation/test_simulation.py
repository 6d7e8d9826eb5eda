"""The planner does what the model says, and the model notices when it does not."""

import pytest

from tests.simulation.jumble import jumble
from tests.simulation.world import simulate
from vyre_planner.engine import (
    alerts,
    firings,
    floating,
    occurrences,
    round_edits,
    series,
    working_set,
)
from vyre_planner.runtime import loader, maintenance, write_queue


@pytest.mark.parametrize("seed", range(8))
async def test_the_planner_agrees_with_the_model(seed):
    days, rings = await simulate(seed)
    assert days > 0 and rings > 0


@pytest.mark.parametrize("seed", range(4))
async def test_what_rings_is_what_was_said_would_whatever_is_asked(seed):
    assert await jumble(seed) > 0


def nothing(*arguments, **keywords):
    return None


def drop_a_failed_ring(self, request, error):
    if request.answer:
        request.answer.set_exception(error)


async def load_nothing(*arguments):
    return None


FAULTS = {
    "a deleted or moved item rings on": (firings, "silence", nothing),
    "nothing is too stale to ring": (occurrences, "is_too_late", nothing),
    "no ring escalates": (occurrences, "next_ring", nothing),
    "quiet hours hold nothing": (firings, "release", lambda item, settings, ms: ms),
    "alarms do not follow the zone": (floating, "follow_zone", nothing),
    "a series stops": (series, "make_successor", nothing),
    "a clock that goes back arms nothing": (maintenance, "rewind", nothing),
    "a ring whose write fails is dropped": (write_queue.WriteQueue, "_fail", drop_a_failed_ring),
    "a start forgets what is ringing": (loader.Loader, "_load_under_way", load_nothing),
    "no alert rings": (alerts, "_to_ring", nothing),
    "a skipped round rings": (round_edits, "skip", nothing),
    "a moved round rings on": (firings, "silence_round", nothing),
    "far items are never loaded": (
        working_set.WorkingSet,
        "_is_far",
        lambda _, item, now: (item.at or 0) > now + 10**8,
    ),
}


@pytest.mark.sqlite
@pytest.mark.parametrize("fault", FAULTS)
async def test_a_planted_fault_is_caught(monkeypatch, fault):
    monkeypatch.setattr(*FAULTS[fault])
    with pytest.raises(AssertionError):
        for seed in range(30):
            await simulate(seed)
