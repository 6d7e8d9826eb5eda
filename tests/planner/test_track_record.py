"""A repeat's record of rounds done, skipped and missed."""


async def record(planner, item):
    found = (await planner.call("planner.get", item=item["id"]))["record"]
    return [found[name] for name in ("done", "skipped", "missed", "streak")]


async def test_each_round_of_a_reminder_counts_once(planner):
    pills = await planner.add("remind me every day at 8am to take the pills", alerts=[30])
    await planner.run_until("Mon 08:01")
    assert await record(planner, pills) == [0, 0, 0, 0]
    await planner.done(pills)
    await planner.run_until("Wed 08:01")  # Tuesday's goes unanswered.
    await planner.snooze(pills)
    await planner.run_until("Wed 08:15")
    await planner.done(pills)
    await planner.done(pills, skip=True)
    await planner.done(pills, round="friday", skip=True)
    await planner.run_until("Sat 08:01")
    await planner.dismiss(pills)
    await planner.run_until("Sun 08:01")
    await planner.done(pills)
    assert await record(planner, pills) == [3, 3, 1, 2]


async def test_rounds_are_missed_in_downtime_but_not_in_a_pause(planner):
    pills = await planner.add("remind me every day at 8am to take the pills")
    await planner.run_until("Mon 08:01")
    await planner.done(pills)
    await planner.update(pills, paused="2027-01-07")
    await planner.run_until("Thu 08:01")
    await planner.done(pills)
    assert await record(planner, pills) == [2, 0, 0, 2]
    await planner.restart(at="Sun 09:00")
    await planner.done(pills)
    assert await record(planner, pills) == [3, 0, 2, 1]


async def test_a_todos_record_spans_its_series(planner):
    async def tick(**fields):
        [todo] = await planner.call("planner.list")
        await planner.done(todo, **fields)

    first = await planner.add("todo feed the dog every day")
    assert await record(planner, first) == [0, 0, 0, 0]
    await tick()
    await planner.run_until("Thu 12:00")
    assert await record(planner, first) == [1, 0, 2, 0]
    await tick()
    await tick(skip=True)
    await planner.run_until("Sat 12:00")
    await tick()
    assert await record(planner, first) == [3, 1, 2, 2]


async def test_a_one_off_has_no_record(planner):
    assert "record" not in await planner.call(
        "planner.get", item=(await planner.add("todo x"))["id"]
    )
