"""An edit keeps what it did not mean to change, and overwrites no one else's."""

import pytest

from tests.story import DAY, MINUTE, SECOND, refused

FULL = "%a %d %b %H:%M"


async def times(planner, to="2027-06-01"):
    entries = (await planner.call("planner.agenda", {"from": planner.clock.now()}, to=to))[
        "entries"
    ]
    return [planner.text(entry["at"], FULL) for entry in entries]


async def pills(planner, repeat, at="today 8am", **fields):
    return await planner.add(kind="reminder", title="pills", at=at, repeat=repeat, **fields)


@pytest.mark.parametrize("rule", ["every monday and thursday", {"every": "week", "days": [1, 4]}])
async def test_new_weekdays_keep_the_start(planner, rule):
    item = await pills(planner, "every thursday", at="2027-03-18T08:00")
    await planner.update(item, repeat=rule)
    assert (await times(planner))[:2] == ["Thu 18 Mar 08:00", "Mon 22 Mar 08:00"]


@pytest.mark.parametrize("kind", ["reminder", "event", "todo"])
async def test_a_new_interval_keeps_the_weekday(planner, kind):
    item = await planner.add(kind=kind, title="x", at="friday 8am", repeat="weekly")
    changed = await planner.update(item, repeat="every 2 weeks")
    assert changed["next"] == [item["at"] + 14 * DAY * turn for turn in range(3)]


@pytest.mark.parametrize("kind", ["reminder", "event", "todo"])
@pytest.mark.parametrize(
    ("rrule", "words", "days"),
    [
        ("FREQ=WEEKLY;BYDAY=TU,SA", "every 2 weeks", ["12 Jan", "16 Jan", "26 Jan"]),
        ("FREQ=MONTHLY;BYDAY=2TU", "every 2 months", ["12 Jan", "09 Mar", "11 May"]),
        ("FREQ=MONTHLY;BYMONTHDAY=12,20", "every 2 months", ["12 Jan", "20 Jan", "12 Mar"]),
    ],
)
async def test_a_new_interval_keeps_the_days_of_an_rrule(planner, kind, rrule, words, days):
    item = await planner.add(kind=kind, title="x", at="2027-01-12T08:00", repeat=rrule)
    changed = await planner.update(item, repeat=words)
    assert [planner.text(at, "%d %b") for at in changed["next"]] == days


@pytest.mark.parametrize("kind", ["reminder", "event", "todo"])
@pytest.mark.parametrize(
    ("rule", "first"),
    [
        ("every weekday", "Tue 20:00"),
        ("every day at 9am and 9pm", "Tue 21:00"),
        ("every day at 7am and 7pm", "Tue 19:00"),
        ("every day at 9am, 2pm and 9pm", "Tue 21:00"),
    ],
)
async def test_a_new_rule_from_the_evening_on_leaves_that_morning_alone(planner, kind, rule, first):
    item = await planner.add(kind=kind, title="x", repeat="every day at 8am and 8pm")
    later = await planner.update(item, round="tomorrow 8pm", following=True, repeat=rule)
    assert planner.text(later["at"]) == first


async def test_a_todo_takes_its_time_from_a_rule_with_several(planner):
    todo = await planner.add(kind="todo", title="x", due="friday", repeat="daily at 8am and 8pm")
    assert planner.text(todo["at"]) == "Fri 08:00"
    changed = await planner.update(todo, repeat="every day at 9am and 9pm")
    assert planner.text(changed["at"]) == "Fri 09:00"


async def test_a_new_hour_keeps_the_skipped_rounds_and_the_count(planner):
    item = await pills(planner, {"every": "day", "count": 5})
    await planner.done(item, round="wednesday", skip=True)
    await planner.update(item, round="friday", title="last one")
    changed = await planner.update(item, at="9pm")
    assert [time[:3] for time in await times(planner)] == ["Mon", "Tue", "Thu", "Fri"]
    assert changed["exceptions"][1] == {"round": planner.ms("Fri 21:00"), "title": "last one"}


@pytest.mark.parametrize("edit", [{"at": "8am"}, {"repeat": "every day at 8am"}])
async def test_a_new_hour_that_has_passed_costs_no_dose(planner, edit):
    item = await pills(planner, {"every": "day", "count": 3}, at="today 8pm")
    await planner.run_until("Mon 12:00")
    await planner.update(item, **edit)
    assert [time[:3] for time in await times(planner)] == ["Tue", "Wed", "Thu"]


@pytest.mark.parametrize("at", ["tomorrow 9am", "10am"])
async def test_a_new_start_keeps_the_remaining_count(planner, at):
    item = await pills(planner, {"every": "hour", "interval": 8, "count": 6})
    await planner.run_until("Mon 17:00")
    await planner.update(item, at=at)
    assert len(await times(planner)) == 4


@pytest.mark.parametrize(
    ("rule", "edit", "first"),
    [
        ("daily", {"at": "8pm"}, "Tue 20:00"),
        ("daily", {"repeat": "every day at 8pm"}, "Tue 20:00"),
        ("every day at 8am and 8pm", {"repeat": "every day at 9am and 9pm"}, "Mon 21:00"),
    ],
)
async def test_a_dose_that_was_answered_today_does_not_ring_again(planner, rule, edit, first):
    item = await pills(planner, rule)
    await planner.run_until("Mon 08:01")
    await planner.done(item)
    assert "answered" in (await planner.update(item, **edit))["warning"]
    assert (await planner.upcoming())[0] == first


@pytest.mark.parametrize(
    ("rule", "edit"),
    [
        ("every day at 8am 4 times", "every day at 1pm"),
        ("every day at 8am 4 times", "every day at 1pm 4 times"),
        ("every day at 8am and 8pm 4 times", "every day at 1pm and 9pm"),
    ],
)
async def test_a_dose_that_was_answered_is_not_counted_twice(planner, rule, edit):
    item = await pills(planner, rule)
    await planner.run_until("Mon 08:01")
    await planner.done(item)
    await planner.update(item, repeat=edit)
    await planner.run_until("Sun 00:00")
    assert len(await planner.firings(item)) == 4


async def test_a_course_of_several_a_day_loses_its_end_only_to_its_own_words(planner):
    item = await pills(planner, "every day at 8am and 8pm until friday", at="today 8pm")
    with refused("bad_input", "names no time"):
        await planner.update(item, repeat="once a day")
    assert "until" not in (await planner.update(item, repeat="daily at 8am and 8pm"))["repeat"]


async def test_a_dose_that_was_not_answered_rings_at_the_new_hour(planner):
    item = await pills(planner, "daily")
    await planner.run_until("Mon 08:01")
    await planner.update(item, at="8pm")
    assert (await planner.upcoming())[0] == "Mon 20:00"


@pytest.mark.parametrize("edit", [{"at": "9am"}, {"wall": "20:00"}, {"at": "tomorrow 9am"}])
async def test_one_new_time_for_several_is_refused(planner, edit):
    item = await pills(planner, "every day at 8am and 8pm")
    with refused("bad_input", "several times a day", "repeat"):
        await planner.update(item, **edit)


@pytest.mark.parametrize("evening", ["20:00", "20:30"])
@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("every weekday", ["Mon", "Tue", "Wed", "Thu", "Fri"]),
        ("every 2 days", ["Mon", "Wed", "Fri", "Sun"]),
        ("every tuesday and saturday", ["Tue", "Sat"]),
        ({"every": "week", "days": [1, 4]}, ["Mon", "Thu"]),
        ("every day until wednesday", ["Mon", "Tue", "Wed"]),
    ],
)
async def test_new_days_keep_all_the_times_of_day(planner, evening, rule, days):
    item = await pills(planner, f"every day at 8am and {evening}")
    await planner.update(item, repeat=rule)
    found = [(time[:3], time[-5:]) for time in await times(planner, to="2027-01-10")]
    assert found == [(day, wall) for day in days for wall in ("08:00", evening)]


async def test_a_new_interval_keeps_the_weekdays_and_their_times(planner):
    item = await pills(planner, "every monday and thursday at 8am and 8pm")
    changed = await planner.update(item, repeat="every 2 weeks")
    assert "every 2 weeks on Monday and Thursday at 08:00 and 20:00" in changed["repeat_text"]


@pytest.mark.parametrize("rule", ["once a day", "monthly", "every 2 days after done"])
async def test_a_rule_that_would_have_to_guess_among_the_times_is_refused(planner, rule):
    item = await pills(planner, "every day at 8am and 8pm")
    with refused("bad_input", "several times a day", "names no time"):
        await planner.update(item, repeat=rule)


@pytest.mark.parametrize("start", ["Mon 20:01", "Wed 20:01"])
@pytest.mark.parametrize("rule", ["every day at 8am and 9pm", "every day at 9am and 9:30pm"])
async def test_an_evening_dose_that_was_answered_does_not_ring_again(planner, start, rule):
    item = await pills(planner, "every day at 8am and 8pm")
    await planner.run_until(start)
    await planner.done(item)
    assert "answered" in (await planner.update(item, repeat=rule))["warning"]
    assert (await planner.upcoming())[0][:3] != start[:3]


async def test_new_times_at_noon_keep_tonights_skip(planner):
    item = await pills(planner, "every day at 8am and 8pm")
    await planner.run_until("Mon 12:00")
    await planner.done(item, round="today 8pm", skip=True)
    await planner.update(item, repeat="every day at 9am and 9pm")
    assert (await planner.upcoming())[0] == "Tue 09:00"


async def test_a_rule_that_names_its_one_hour_takes_a_new_one(planner):
    item = await pills(planner, {"rrule": "FREQ=DAILY;BYHOUR=8;BYMINUTE=0"})
    await planner.update(item, at="9:30am")
    assert await planner.upcoming() == ["Mon 09:30", "Tue 09:30"]


async def test_a_new_end_leaves_the_dose_that_is_ringing(planner):
    item = await pills(planner, "daily")
    await planner.run_until("Mon 08:01")
    await planner.update(item, repeat={"every": "day", "until": "2027-02-01"})
    assert len(await planner.call("planner.ringing")) == 1


async def test_a_new_hour_keeps_an_events_past(planner):
    event = await planner.add(kind="event", title="x", at="today 9am", repeat="weekly")
    await planner.clock.advance(10 * DAY)
    await planner.update(event, at="2027-01-18T10:00")
    entries = (await planner.call("planner.agenda", {"from": "2027-01-04"}))["entries"]
    assert [planner.text(entry["at"]) for entry in entries] == ["Mon 10:00"]


async def test_a_changed_round_that_the_new_rule_lacks_is_reported(planner):
    item = await pills(planner, "daily")
    await planner.update(item, round="saturday", at="11am")
    assert "no round for 1" in (await planner.update(item, repeat="every weekday"))["warning"]


@pytest.mark.parametrize("kind", ["reminder", "todo", "event"])
async def test_edits_raise_the_revision_and_rings_do_not(planner, kind):
    item = await planner.add(kind=kind, title="x", at="today 8am", repeat="daily")
    await planner.run_until("Mon 08:30")
    await planner.snooze(item)
    await planner.run_until("Tue 09:00")
    await planner.restart()
    saved = await planner.update(item, title="mine", revision=item["revision"])
    assert saved["revision"] > item["revision"]
    with refused("version_conflict", str(saved["revision"])):
        await planner.update(item, title="theirs", revision=item["revision"])
    with refused("version_conflict"):
        await planner.call("planner.delete", item=item["id"], revision=item["revision"])
    assert (await planner.get(item))["title"] == "mine"


async def test_an_edit_from_outside_raises_the_revision(planner):
    note = await planner.add("note milk")
    await planner.call("records.update", type="note", id=note["id"], data={"body": "oat"})
    with refused("version_conflict"):
        await planner.update(note, body="soy", revision=note["revision"])


async def test_a_paused_timer_goes_on_from_where_it_stopped(planner):
    timer = await planner.add("timer 10 minutes")
    await planner.run_until("Mon 06:04")
    assert (await planner.update(timer, paused=True))["remaining_ms"] == 6 * MINUTE
    await planner.restart(at="Mon 09:00")
    assert (await planner.update(timer, extend_ms=MINUTE))["remaining_ms"] == 7 * MINUTE
    assert (await planner.update(timer, paused=False))["remaining_ms"] is None
    await planner.run_until("Mon 09:08")
    assert await planner.rings() == ["Mon 09:07"]


async def test_extending_a_timer_lengthens_it_even_as_it_rings(planner):
    timer = await planner.add("timer 10 minutes")
    assert (await planner.update(timer, extend_ms=5 * MINUTE))["duration_ms"] == 15 * MINUTE
    await planner.run_until("Mon 06:16")
    await planner.update(timer, extend_ms=MINUTE)
    assert await planner.call("planner.ringing") == []
    await planner.run_until("Mon 06:18")
    assert await planner.rings() == ["Mon 06:15", "Mon 06:17"]
    with refused("bad_input", "not an open timer"):
        await planner.update(await planner.add("alarm 7am"), extend_ms=SECOND)


async def test_an_unanswered_one_off_stays_overdue_until_it_is_answered(planner):
    async def overdue():
        return [entry["item"] for entry in (await planner.call("planner.agenda"))["overdue"]]

    item = await planner.add("remind me at 8am to call", escalate_max=0)
    await planner.run_until("Thu 09:00")
    assert await overdue() == [item["id"]]
    assert (await planner.snooze(item, minutes=60))["until"] == planner.ms("Thu 10:00")
    [entry] = (await planner.call("planner.agenda"))["entries"]
    assert (entry["snoozed"], entry["at"], await overdue()) == (True, planner.ms("Thu 10:00"), [])
    await planner.run_until("Sat 09:00")
    assert (await planner.rings(), await overdue()) == (["Mon 08:00", "Thu 10:00"], [item["id"]])
    await planner.dismiss(item)
    assert await overdue() == []


async def test_an_overdue_todo_can_be_snoozed(planner):
    todo = await planner.add(kind="todo", title="file", due="2027-01-01")
    await planner.snooze(todo, minutes=30)
    await planner.run_until("Mon 06:31")
    assert await planner.rings() == ["Mon 06:30"]


async def test_a_ring_can_nag(planner):
    await planner.add("alarm 7am", escalate_after=1, escalate_max=100)
    await planner.run_until("Mon 12:00")
    assert len(await planner.rings()) == 101


async def test_a_daily_nag_outlives_the_usual_day(planner):
    await planner.add("remind me at 8am to pay", escalate_after=1440, escalate_max=3)
    await planner.run_until("Sun 12:00")
    assert await planner.rings() == ["Mon 08:00", "Tue 08:00", "Wed 08:00", "Thu 08:00"]


async def test_a_hidden_todo_comes_into_sight_and_its_next_round_is_hidden_again(planner):
    todo = await planner.add("todo pay rent every friday", hidden_until="wednesday")
    assert (todo["hidden_until"], await planner.titles()) == ("2027-01-06", [])
    assert await planner.titles(hidden=True) == await planner.titles(search="rent") == ["pay rent"]
    await planner.run_until("Wed 00:00")
    assert await planner.titles() == ["pay rent"]
    await planner.done(todo)
    [next_one] = await planner.call("planner.list", hidden=True)
    assert next_one["hidden_until"] == "2027-01-13"


async def test_a_todo_takes_its_subtasks_to_another_list(planner):
    trip = await planner.add(kind="todo", title="trip", list="Home")
    pack = await planner.add(title="pack", parent=trip["id"], list="Home")
    await planner.add(title="socks", parent=pack["id"])
    await planner.update(trip, list="Travel")
    assert sorted(await planner.titles(list="Travel")) == ["pack", "socks", "trip"]


async def test_a_todo_that_was_finished_elsewhere_keeps_its_dates(planner):
    made, done = planner.clock.now() - 9 * DAY, planner.clock.now() - DAY
    todo = await planner.add(kind="todo", title="x", state="done", created=made, done_at=done)
    found = await planner.get(todo)
    assert (found["created"], found["done_at"]) == (made, done)


@pytest.mark.parametrize(
    ("end", "words", "days"),
    [
        ({"until": "2027-01-10"}, "every 2 days", ["Wed", "Fri", "Sun"]),
        ({"count": 5}, "every monday and friday", ["Fri", "Mon", "Fri"]),
        ({"count": 5}, "every day at 9pm", ["Tue", "Wed", "Thu"]),
    ],
)
async def test_new_words_do_not_make_a_course_endless(planner, end, words, days):
    item = await pills(planner, {"every": "day", **end})
    await planner.run_until("Tue 12:00")
    await planner.update(item, repeat=words)
    assert [time[:3] for time in await times(planner)] == days


async def test_the_same_words_less_their_end_take_it_off(planner):
    item = await pills(planner, "every day until 10 january")
    assert "until" not in (await planner.update(item, repeat="every day"))["repeat"]


async def test_a_spared_dose_stays_spared_when_the_clock_jumps_ahead_and_back(planner):
    item = await pills(planner, "daily")
    await planner.run_until("Mon 08:01")
    await planner.done(item)
    await planner.update(item, at="3pm")
    await planner.clock.jump(400 * DAY)
    await planner.clock.jump(-400 * DAY)
    assert (await planner.upcoming())[0] == "Tue 15:00"


async def test_a_clock_that_goes_back_over_a_new_hour_repeats_no_answered_dose(planner):
    item = await pills(planner, "daily")
    await planner.run_until("Mon 08:01")
    await planner.done(item)
    await planner.update(item, at="7:30")
    await planner.clock.jump(-60 * MINUTE)
    assert (await planner.upcoming())[0] == "Tue 07:30"


async def test_a_round_that_was_reset_into_the_past_rings_if_the_clock_goes_back(planner):
    item = await pills(planner, "daily")
    await planner.done(item, round="today", skip=True)
    await planner.run_until("Mon 09:00")
    await planner.update(item, round="today", reset=True)
    assert (await planner.upcoming())[0] == "Tue 08:00"
    await planner.clock.jump(-120 * MINUTE)
    assert (await planner.upcoming())[0] == "Mon 08:00"


async def test_a_round_that_rang_before_a_split_stays_rung_if_the_clock_goes_back(planner):
    item = await pills(planner, "daily")
    await planner.update(item, round="friday", at="today 7am")
    await planner.run_until("Mon 07:01")
    await planner.done(item)
    await planner.update(item, round="thursday", following=True, title="new pills")
    await planner.clock.jump(-30 * MINUTE)
    await planner.run_until("Mon 07:30")
    assert await planner.rings() == ["Mon 07:00"]


async def test_an_event_made_under_a_clock_that_was_ahead_can_still_ring_late(planner):
    await planner.clock.jump(DAY)
    item = await planner.add(kind="event", title="talk", at="friday 3pm", repeat="weekly")
    await planner.clock.jump(-DAY)
    await planner.update(item, round="friday", at="today 7am")
    await planner.clock.jump(55 * MINUTE)
    assert [ring["missed"] for ring in await planner.events("planner.fired")] == [True]
