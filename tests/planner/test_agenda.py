"""The agenda in its three forms."""

import pytest

from tests.planner.connector import iso
from tests.story import refused


async def event(planner, title, start, end, **data):
    times = {"starts_at": iso(planner.ms(start)), "ends_at": iso(planner.ms(end))}
    return await planner.call("records.create", type="event", data={"title": title} | times | data)


async def titles(planner, **span):
    found = await planner.call("planner.agenda", {n.strip("_"): v for n, v in span.items()})
    return [entry["title"] for entry in found["entries"]]


async def test_today_has_its_entries_in_order_and_the_todos_due_or_overdue(planner):
    review = await event(
        planner, "review", "Mon 09:00", "Mon 10:00", calendar="work", external_id="u1", place="A"
    )
    await event(planner, "night", "2027-01-03 22:00", "Mon 02:00")
    await planner.add(kind="alarm", title="up", wall="07:00", repeat="every day")
    await planner.add(title="tomorrow", at="tomorrow 9am")
    for day in ("01", "04", "05"):
        await planner.add(kind="todo", title=day, due=f"2027-01-{day}")
    found = await planner.call("planner.agenda")
    assert (found["from"], found["to"]) == (planner.ms("Mon 00:00"), planner.ms("Tue 00:00"))
    assert [entry["title"] for entry in found["entries"]] == ["night", "up", "review"]
    assert [todo["title"] for todo in found["todos"]] == ["01", "04"]
    start, end = planner.ms("Mon 09:00"), planner.ms("Mon 10:00")
    assert found["entries"][2] == {
        "source": "work",
        "account": "work",
        "event": "u1",
        "item": review["id"],
        "kind": "event",
        "title": "review",
        "at": start,
        "start": start,
        "end": end,
        "all_day": False,
        "where": "A",
        "url": None,
    }


async def test_a_span_far_outside_the_window_is_read_from_the_records(planner):
    await event(planner, "long ago", "2019-05-01 09:00", "2019-05-01 10:00")
    await event(planner, "sabbatical", "2018-09-01 00:00", "2019-09-01 00:00")
    await event(planner, "daily", "2019-04-01 08:00", "2019-04-01 08:30", rrule="FREQ=DAILY")
    found = await titles(planner, from_="2019-05-01", to="2019-05-02")
    assert found == ["sabbatical", "daily", "long ago", "daily"]


@pytest.mark.parametrize("tz", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
async def test_an_all_day_event_is_on_its_dates_in_every_zone(open_planner, tz):
    planner = await open_planner(tz=tz)
    await event(planner, "fair", "2027-01-10 00:00Z", "2027-01-12 00:00Z", all_day=True)
    days = [day for day in range(9, 14) if await titles(planner, from_=f"2027-01-{day:02}")]
    assert days == [10, 11]


async def test_busy_merges_overlaps_and_leaves_out_what_is_free(planner):
    await event(planner, "a", "Mon 09:00", "Mon 11:00")
    await event(planner, "b", "Mon 09:30", "Mon 10:00")
    await event(planner, "c", "Mon 11:00", "Mon 12:00")
    await event(planner, "free", "Mon 13:00", "Mon 14:00", busy=False)
    await event(planner, "late", "Mon 23:00", "Tue 01:00")
    busy = (await planner.call("planner.agenda", busy=True))["busy"]
    assert [(planner.text(span["start"]), planner.text(span["end"])) for span in busy] == [
        ("Mon 09:00", "Mon 12:00"),
        ("Mon 23:00", "Tue 00:00"),
    ]


async def test_next_reaches_as_far_as_it_must(planner):
    await event(planner, "begun", "Mon 05:00", "Mon 09:00")
    await event(planner, "far", "2031-01-01 09:00", "2031-01-01 10:00")
    await planner.add(title="twice", wall="09:00", repeat={"every": "year", "count": 2})
    assert await titles(planner, next=5) == ["twice", "twice", "far"]
    assert await titles(planner, next=1) == ["twice"]


@pytest.mark.parametrize("to", ["2027-01-01", "2028-03-01"])
async def test_a_span_runs_forward_for_at_most_400_days(planner, to):
    with refused("bad_input", "400 days"):
        await titles(planner, to=to)


async def test_an_answer_stops_at_ten_thousand_entries(planner):
    await planner.add(title="tick", repeat={"every": "minute"})
    found = await planner.call("planner.agenda", to="2028-01-01")
    assert (len(found["entries"]), found["truncated"]) == (10_000, True)


async def test_a_long_pause_is_leapt_over(planner):
    await planner.add("remind me to sip every 5 minutes", paused="9000-01-01")
    [entry] = (await planner.call("planner.agenda", next=1))["entries"]
    assert planner.text(entry["at"], "%Y-%m-%d %H:%M") == "9000-01-01 00:00"


async def test_the_next_entries_do_not_walk_the_rounds_still_under_way(planner):
    rule = {"every": "minute"}
    await planner.add(
        kind="event", title="x", at="1900-01-01T00:00", end="2200-01-01T00:00", repeat=rule
    )
    [entry] = (await planner.call("planner.agenda", next=1))["entries"]
    assert planner.text(entry["at"]) == "Mon 06:00"


async def test_the_year_9999_is_refused_in_an_agenda(planner):
    for edge in ("from", "to"):
        with refused("bad_input", "9999-12-31", "9998"):
            await planner.call("planner.agenda", {edge: "9999-12-31"})


async def test_the_year_9999_is_refused_as_a_round_and_as_a_bound(planner):
    alarm = await planner.add("alarm 7am every day")
    with refused("bad_input", "9999-12-31", "9998"):
        await planner.dismiss(alarm, round="9999-12-31")
    with refused("bad_input", "9999-12-31", "9998"):
        await planner.titles(due_after="9999-12-31")


async def test_an_event_cannot_reach_the_year_9999(planner):
    for times in ({"start": "9999-12-31"}, {"start": "2027-02-01", "end": "9999-12-31"}):
        with refused("bad_input", "9999-12-31", "9998"):
            await planner.call("planner.calendar.create", times, title="Far")
    with refused("bad_input", "9998"):
        await planner.call("planner.calendar.create", title="Far", start="9998-12-31T23:30Z")
