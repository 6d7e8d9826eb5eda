"""Any round of a repeat can change, and the others stay as they are."""

import pytest

from tests.story import DAY, HOUR, MINUTE, refused

QUIETLY = {"escalate_max": 0}


async def agenda(planner, to="2027-01-08", **span):
    entries = (await planner.call("planner.agenda", span, to=to))["entries"]
    return [f"{planner.text(entry['at'])} {entry['title']}" for entry in entries]


async def standup(planner, **fields):
    return await planner.add(
        kind="event", title="Standup", at="2027-01-04T09:00", repeat="every weekday", **fields
    )


async def test_a_round_is_named_by_ms_iso_or_words(planner):
    pills = await planner.add("remind me every day at 8am to take pills")
    entries = (await planner.call("planner.upcoming", hours=72))["entries"]
    assert [entry["round"] for entry in entries] == [entry["at"] for entry in entries]
    for round, at in [(entries[1]["round"], "9am"), ("2027-01-06T08:00", "10am"), ("thu", "11am")]:
        pills = await planner.update(pills, round=round, at=at)
    assert [line[:9] for line in await agenda(planner)] == [
        *("Mon 08:00", "Tue 09:00", "Wed 10:00", "Thu 11:00", "Fri 08:00")
    ]
    assert pills["exceptions"][0] == {"round": entries[1]["round"], "at": planner.ms("Tue 09:00")}


async def test_words_that_name_no_round_or_several_are_refused(planner):
    twice = await planner.add("remind me every weekday at 8am and 8pm to take pills")
    with refused("ambiguous", "08:00", "20:00"):
        await planner.update(twice, round="thursday", at="9am")
    with refused("bad_input", "no round", "2027-01-11 08:00"):
        await planner.update(twice, round="saturday", at="9am")
    with refused("bad_input", "following"):
        await planner.update(twice, round="thursday 8am", list="Health")
    with refused("bad_input", "does not repeat"):
        await planner.update(await planner.add("alarm 7am"), round="today", at="9am")


async def test_a_round_rings_at_its_own_time_under_its_own_title(planner):
    event = await standup(planner, **QUIETLY)
    await planner.update(event, round="tuesday", at="2pm", end="4pm", title="Review")
    await planner.restart()
    entry = (await planner.call("planner.agenda", {"from": "tuesday"}))["entries"][0]
    assert (entry["round"], entry["end"]) == (planner.ms("Tue 09:00"), planner.ms("Tue 16:00"))
    await planner.run_until("Wed 12:00")
    assert await planner.rings() == ["Mon 08:50", "Tue 13:50", "Wed 08:50"]
    titles = [ring["title"] for ring in await planner.events("planner.fired")]
    assert titles == ["Standup", "Review", "Standup"]


async def test_a_skipped_round_leaves_the_agenda_and_a_second_press_changes_nothing(planner):
    event = await standup(planner)
    await planner.done(event, round="tuesday", skip=True)
    assert (await planner.done(event, round="tuesday", skip=True))["already"]
    await planner.done(event, skip=True)
    assert [line[:3] for line in await agenda(planner)] == ["Wed", "Thu", "Fri"]


@pytest.mark.parametrize("kind", ["reminder", "event", "todo"])
@pytest.mark.parametrize("way", ["move", "skip", "skip next"])
async def test_reset_undoes_a_move_or_a_skip(planner, kind, way):
    item = await planner.add(kind=kind, title="x", at="tuesday 8am", repeat="daily", **QUIETLY)
    before = await planner.upcoming(hours=72)
    if way == "move":
        await planner.update(item, round="tuesday", at="11am")
    else:
        await planner.done(item, skip=True, **({"round": "tuesday"} if way == "skip" else {}))
    assert await planner.upcoming(hours=72) != before
    assert (await planner.update(item, round="tuesday", reset=True))["exceptions"] == []
    assert await planner.upcoming(hours=72) == before
    await planner.run_until("Wed 12:00")
    assert await planner.rings() == before


async def test_moving_a_round_ends_only_its_own_ring(planner):
    pills = await planner.add("remind me every day at 8am to take pills", **QUIETLY)
    await planner.run_until("Mon 08:05")
    await planner.update(pills, round="tuesday", at="9am")
    assert len(await planner.call("planner.ringing")) == 1
    await planner.update(pills, round="today", at="10am")
    assert await planner.call("planner.ringing") == []
    await planner.run_until("Tue 12:00")
    assert await planner.rings() == ["Mon 08:00", "Mon 10:00", "Tue 09:00"]


@pytest.mark.parametrize("kind", ["reminder", "event"])
async def test_following_changes_that_round_and_the_later_ones(planner, kind):
    rule = {"every": "day", "count": 5}
    item = await planner.add(kind=kind, title="Old", at="today 8am", repeat=rule)
    await planner.done(item, round="thursday", skip=True)
    later = await planner.update(item, round="wednesday", following=True, at="9am", title="New")
    assert await agenda(planner, to="2027-01-20") == [
        *("Mon 08:00 Old", "Tue 08:00 Old", "Wed 09:00 New", "Fri 09:00 New")
    ]
    assert later["series"] == item["id"] != later["id"]


@pytest.mark.parametrize("rule", ["every 12 hours", "every day at 8am and 8pm"])
async def test_following_can_split_a_day(planner, rule):
    item = await planner.add(kind="reminder", title="Old", at="today 8am", repeat=rule)
    await planner.update(item, round="tuesday 8pm", following=True, title="New")
    assert [line[-3:] for line in await agenda(planner, to="2027-01-06")] == ["Old"] * 3 + [
        "New"
    ] * 3


async def test_following_from_the_next_round_keeps_the_item(planner):
    pills = await planner.add("remind me every day at 8am to take pills")
    await planner.run_until("Mon 09:00")
    later = await planner.update(pills, round="tuesday", following=True, at="8pm")
    assert (later["id"], await planner.upcoming()) == (pills["id"], ["Tue 20:00"])


async def test_an_all_day_round_moves_by_its_date(planner):
    bins = await planner.add(kind="event", title="Bins", date="2027-01-05", repeat="every week")
    await planner.update(bins, round="2027-01-12", at="2027-01-13")
    entries = (await planner.call("planner.agenda", to="2027-01-19"))["entries"]
    assert [entry["date"] for entry in entries] == ["2027-01-05", "2027-01-13", "2027-01-19"]
    await planner.done(bins, round=entries[2]["at"], skip=True)
    assert len(await agenda(planner, to="2027-01-19")) == 2


async def test_exceptions_can_be_given_whole_and_survive_an_export(open_planner):
    planner, other = await open_planner(), await open_planner()
    tue, wed, sat = (planner.ms(f"{day} 09:00") for day in ("Tue", "Wed", "Sat"))
    given = [
        {"round": tue, "skipped": True},
        {"round": wed, "at": wed + HOUR, "title": "Late"},
        {"round": sat, "added": True},
    ]
    assert (await standup(planner, exceptions=given))["exceptions"] == given
    await other.call("archive.import", await planner.call("archive.export"))
    assert await agenda(other, to="2027-01-09") == [
        *("Mon 09:00 Standup", "Wed 10:00 Late", "Thu 09:00 Standup"),
        *("Fri 09:00 Standup", "Sat 09:00 Standup"),
    ]
    with refused("bad_input", "no round"):
        await standup(planner, exceptions=[{"round": tue + MINUTE, "skipped": True}])


async def test_an_unticked_todo_rings_each_round_and_stays_one_todo(planner):
    dog = await planner.add("todo feed the dog every day at 7pm", **QUIETLY)
    await planner.run_until("Wed 19:30")
    assert await planner.rings() == ["Mon 19:00", "Tue 19:00", "Wed 19:00"]
    assert [todo["id"] for todo in await planner.call("planner.list")] == [dog["id"]]
    await planner.done(dog)
    assert await planner.upcoming() == ["Thu 19:00", "Fri 19:00"]


async def test_an_unticked_dated_todo_rings_once_each_date(planner):
    await planner.call("planner.settings", todo_wall="09:00", **QUIETLY)
    await planner.add("todo water the fern every day")
    await planner.run_until("Tue 10:00")
    await planner.call("planner.settings", todo_wall="18:00")
    await planner.run_until("Wed 20:00")
    assert await planner.rings() == ["Mon 09:00", "Tue 09:00", "Wed 18:00"]


async def test_a_todos_later_round_keeps_its_change_until_its_turn(planner):
    dog = await planner.add("todo feed the dog every day at 7pm")
    await planner.update(dog, round="tuesday", at="9pm", title="feed the dog late")
    await planner.done(dog, round="wednesday", skip=True)
    seen = []
    for _ in range(3):
        [todo] = await planner.call("planner.list")
        seen.append(f"{planner.text(todo['at'])} {todo['title']}")
        await planner.done(todo)
    assert seen == [
        "Mon 19:00 feed the dog",
        "Tue 21:00 feed the dog late",
        "Thu 19:00 feed the dog",
    ]


async def test_rounds_that_format_1_moved_stay_moved(planner):
    moved = {
        "since": planner.clock.now(),
        "moved": [[planner.ms("Tue 08:00"), planner.ms("Tue 11:00")]],
    }
    pills = await planner.add("remind me every day at 8am to take pills", **QUIETLY)
    await planner.call("records.update", type="reminder", id=pills["id"], data={"progress": moved})
    await planner.run_until("Mon 09:00")
    await planner.restart()
    await planner.clock.advance(2 * DAY)
    assert await planner.rings() == ["Mon 08:00", "Tue 11:00", "Wed 08:00"]


@pytest.mark.parametrize("snoozed", [False, True])
async def test_a_ringing_round_can_still_be_skipped_after_a_change_of_zone(planner, snoozed):
    alarm = await planner.add("alarm 7am every day")
    await planner.run_until("Mon 07:00")
    if snoozed:
        await planner.snooze(alarm)
    await planner.call("planner.settings", timezone="Europe/Helsinki")
    await planner.done(alarm, round=planner.ms("Mon 06:00"), skip=True)
    assert await planner.call("planner.ringing") == []
    assert await planner.upcoming(hours=30) == ["Tue 06:00"]


async def test_a_round_moved_to_tonight_rings_after_going_west(planner):
    alarm = await planner.add("alarm 7am every day")
    await planner.run_until("Mon 07:00")
    await planner.done(alarm)
    await planner.call("planner.settings", timezone="America/New_York")
    await planner.update(alarm, round=planner.ms("Tue 13:00"), at=planner.ms("Mon 09:00"))
    assert await planner.upcoming(hours=40) == ["Mon 09:00"]


async def test_a_todos_later_rounds_can_be_cancelled_but_not_done(planner):
    todo = await planner.add("todo feed the dog every day at 7pm")
    later = {"round": planner.ms("Thu 19:00"), "following": True}
    with refused("bad_input", "later rounds"):
        await planner.update(todo, **later, state="done")
    await planner.update(todo, **later, state="cancelled")
    assert (await planner.get(todo))["repeat"]["until"] == "2027-01-06"


@pytest.mark.parametrize("following", [False, True])
async def test_a_finished_todos_later_rounds_are_its_successors(planner, following):
    todo = await planner.add("todo feed the dog every day at 7pm")
    await planner.done(todo)
    (successor,) = await planner.call("planner.list")
    with refused("bad_input", "is done", successor["id"]):
        await planner.update(todo, round="thursday", following=following, title="feed the cat")


async def test_a_note_takes_no_alerts_not_even_none(planner):
    note = await planner.add("note the gate code")
    with refused("bad_input", "alerts is for kind"):
        await planner.update(note, alerts=[])


async def test_following_gives_a_new_hour_from_a_later_round_of_today(planner):
    pills = await planner.add("remind me every day at 8am and 8pm to take pills")
    await planner.update(pills, round="today 8pm", following=True, wall="21:00", repeat="daily")
    assert await planner.upcoming(hours=48) == ["Mon 08:00", "Mon 21:00", "Tue 21:00"]
