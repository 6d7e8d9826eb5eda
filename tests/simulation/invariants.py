"""What must hold of any history, whatever the model says."""

from collections import Counter

_DELIVERY_STATES = {"delivered", "failed", "skipped", "expired"}


def replay_firings(log):
    """Each firing's state, from the log alone. No key rings twice, or after its answer."""
    states, rung = {}, Counter()
    for event in log:
        told = event["payload"]
        if event["type"] == "planner.fired":
            rung[told["key"]] += 1
            assert told["ring"] == rung[told["key"]], f"rang twice: {event}"
            assert states.setdefault(told["firing"], "ringing") == "ringing", f"too late: {event}"
        elif event["type"] in ("planner.acked", "planner.missed"):
            assert states.get(told["firing"], "ringing") == "ringing", f"ended twice: {event}"
            states[told["firing"]] = event["type"].removeprefix("planner.")
    return states


async def stored(story, type):
    records, after = [], {}
    while True:
        page = await story.call("records.list", after, type=type)
        records += page["records"]
        if not page.get("next"):
            return records
        after = {"after": page["next"]}


async def the_log_replays_to_the_store(story, log):
    states, versions = replay_firings(log), {}
    for event in log:
        if "version" in event["payload"]:
            versions[event["payload"]["id"]] = event["payload"]["version"]
    for type in ("reminder", "event", "planner_firing"):
        for record in await stored(story, type):
            assert record["version"] == versions[record["id"]], record
            # A snooze that a later round passed over never reached a device.
            if type == "planner_firing" and (record["id"] in states or "ring" in record["data"]):
                state = record["data"]["state"]
                told = "acked" if state in ("superseded", "cancelled") else state
                assert states.get(record["id"]) == told, record


async def view(story):
    """All that the working set answers for."""
    upcoming = (await story.call("planner.upcoming", hours=72))["entries"]
    found = upcoming + await story.call("planner.ringing")
    return sorted(found, key=lambda one: (one["key"], len(one)))


async def the_working_set_equals_a_fresh_load(story):
    before = await view(story)
    await story.restart()
    after = await view(story)
    differ = [one for one in before + after if (one in before) != (one in after)]
    assert after == before, f"a restart changed {differ}"


async def every_ring_has_a_delivery_that_says_what_became_of_it(story, log, received, prunes=False):
    replayed, rings_of = {}, {}
    for event in log:
        if event["type"].startswith("notify.") and "delivery" in event["payload"]:
            move = event["type"].removeprefix("notify.")
            replayed[event["payload"]["delivery"]] = move if move in _DELIVERY_STATES else "pending"
            rings_of[event["payload"]["delivery"]] = (
                event["payload"]["key"],
                event["payload"]["ring"],
            )
    kept = {one["id"]: one["data"]["state"] for one in await stored(story, "notify_delivery")}
    ended = {id: state for id, state in replayed.items() if prunes and state != "pending"}
    assert ended | kept == replayed
    states = {rings_of[id]: state for id, state in replayed.items()}
    rings = [e["payload"] for e in log if e["type"] == "planner.fired"]
    rung = {(ring["key"], ring["ring"]) for ring in rings}
    too_stale = {(e["payload"]["key"], 1) for e in log if e["type"] == "planner.missed"} - rung
    unmatched = states.keys() ^ (rung | too_stale)
    assert not unmatched, f"{unmatched} have a ring or a delivery, but not both"
    assert all(states[ring] == "expired" for ring in too_stale)
    assert all(ring in received for ring, state in states.items() if state == "delivered")
    assert all(len(ids) == 1 for ids in received.values()), "a resend had a new id"
