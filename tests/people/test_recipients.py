"""Reminders for someone else."""

from tests.people.streams import ANN, DAD
from tests.story import refused


async def test_a_reminder_for_dad_is_read_in_his_zone_and_climbs_to_the_owner(home):
    item = await home.add(
        "remind me to take pills at 8am", to="dad", escalate_to="me", escalate_after=10
    )
    assert (item["to"], item["tz"]) == (["Dad"], "America/New_York")
    await home.run_until("Mon 14:11")
    rings = await home.events("planner.fired")
    assert await home.rings() == ["Mon 14:00", "Mon 14:10"]
    assert [(ring["to"], ring.get("role")) for ring in rings] == [
        (["Dad"], None),
        (["Dad"], "owner"),
    ]


async def test_a_recipient_sees_and_answers_but_does_not_change(home):
    item = await home.add(title="dinner", at="7pm", to="everyone", caller=ANN)
    await home.run_until("Mon 19:00")
    (ring,) = await home.call("planner.ringing", caller=DAD)
    for caller in (DAD, "cli"):
        with refused("denied", "ann"):
            await home.update(item, title="no dinner", caller=caller)
    await home.call("planner.done", key=ring["key"], caller=DAD)
    second = await home.call("planner.done", key=ring["key"])
    assert (second["already"], second["firing"]["by"]) == (True, DAD)
    assert [ack["by"] for ack in await home.events("planner.acked")] == [DAD]


async def test_only_the_recipients_own_quiet_hours_hold_a_ring(home):
    await home.call("planner.settings", quiet="06:30-12:00", escalate_max=0)
    await home.call("planner.settings", quiet="06:30-08:00", caller=ANN)
    for to in ("ann", "granny", ["ann", "owner"], None):
        await home.add(title=str(to), at="7am", to=to)
    await home.run_until("Mon 13:00")
    rang = {e["payload"]["title"]: home.text(e["at"]) for e in await home.log("planner.fired")}
    assert rang == {
        "granny": "Mon 07:00", "['ann', 'owner']": "Mon 07:00", "ann": "Mon 08:00",
        "None": "Mon 12:00",
    }  # fmt: skip


async def test_an_alarm_for_someone_floats_with_them_once_they_are_a_member(planner):
    await planner.add("alarm 9am", to="dad", escalate_max=0)
    await planner.call("people.add", name="dad", timezone="Europe/London")
    await planner.call("planner.settings", timezone="Europe/Athens")
    await planner.run_until("Mon 12:00")
    assert await planner.rings() == ["Mon 10:00"]


async def test_only_a_trusted_agent_sets_to(home):
    with refused("denied", "trusted_agents"):
        await home.add(title="x", at="+1h", to="ann", caller="mcp")
    await home.call("planner.settings", trusted_agents=["mcp"])
    await home.add(title="x", at="+1h", to="ann", caller="mcp")
    assert await home.titles(caller=ANN) == ["x"]


async def test_an_assignee_is_the_one_rung_and_finishes_the_todo(home):
    todo = await home.add(title="bins", at="8am", assignee="person:ANN", escalate_max=0)
    assert (await home.call("tasks.get", id=todo["id"]))["doer"] == ANN
    await home.run_until("Mon 08:00")
    assert [ring["to"] for ring in await home.call("planner.ringing", caller=ANN)] == [["ann"]]
    assert (await home.done(todo, caller=ANN))["item"]["state"] == "done"
    assert [event["actor"] for event in await home.log("task.completed")] == [ANN]
    with refused("bad_input", "bob"):
        await home.add(title="x", assignee="person:bob")


async def test_a_rotation_hands_each_round_on_and_closes_up_when_one_leaves(home):
    await home.add("todo bins every day at 8pm", rotate=["ann", "dad", "owner"])
    turns = []
    for leaver in (None, None, None, "ann", None):
        if leaver:
            await home.call("people.remove", name=leaver)
        (todo,) = await home.call("planner.list")
        turns.append(todo["assignee"])
        await home.done(todo, caller=todo["assignee"].replace("person:owner", "cli"))
    assert turns == [ANN, DAD, "person:owner", DAD, "person:owner"]
    with refused("bad_input", "repeat"):
        await home.add(title="once", rotate=["dad"])


async def test_a_members_agenda_is_their_own_day(home):
    await home.add("event lunch today 12-1pm", caller=DAD)
    await home.add("alarm 7am every day", caller=DAD)
    await home.add("todo call today", caller=DAD)
    for number in range(120):
        await home.add(title=f"owner's {number}", at="+1h")
    day = await home.call("planner.agenda", caller=DAD)
    assert day["tz"] == "America/New_York"
    assert [one["title"] for one in day["entries"] + day["todos"]] == ["Alarm", "lunch", "call"]
    coming = (await home.call("planner.agenda", next=3, caller=DAD))["entries"]
    assert [home.text(one["at"]) for one in coming] == ["Mon 13:00", "Mon 18:00", "Tue 13:00"]
    assert len((await home.call("planner.agenda", busy=True, caller=DAD))["busy"]) == 1
    assert (await home.call("planner.agenda", busy=True))["busy"] == []


async def test_words_name_someone_who_has_only_a_channel(home):
    await home.call("notify.channel.set", name="bedside", type="stdout", person="Granny")
    item = await home.add("remind granny and ann to lock up at 10pm")
    assert (item["title"], item["to"]) == ("lock up", ["Granny", "ann"])
    assert [one["to"] for one in (await home.call("planner.upcoming"))["entries"]] == [item["to"]]
    assert (await home.add("remind everyone at 7pm: dinner"))["to"] == ["owner", "ann", "Dad"]
    parsed = await home.call("planner.parse", text="remind granny to eat at 1pm", caller=ANN)
    assert "to" not in (parsed or {})


async def test_a_one_person_space_reads_a_name_that_has_a_channel(planner):
    await planner.call("notify.channel.set", name="bedside", type="stdout", person="dad")
    item = await planner.add("remind dad to take his pills every day at 8")
    assert (item["title"], item["to"]) == ("take his pills", ["dad"])
