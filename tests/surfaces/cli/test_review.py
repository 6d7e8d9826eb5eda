"""Finding, reviewing and rearranging many items."""


def test_a_due_date_makes_a_todo(home):
    item = home.one("add", "file taxes", "--due", "2040-04-15")
    assert (item["kind"], item["title"], item["due"]) == ("todo", "file taxes", "2040-04-15")


def test_each_filter_has_its_flag(home):
    home.out("todo", "late", "--due", "2020-01-06")
    home.out("todo", "urgent", "--due", "2040-01-06", "--priority", "high")
    daily = home.one("todo", "bins every day")
    home.out("done", daily["id"])
    assert home.titles("--overdue") == home.titles("--due-before", "yesterday") == ["late"]
    assert home.titles("--priority", "2") == home.titles("--due-after", "2039-01-01") == ["urgent"]
    assert home.titles("--done-since", "yesterday") == ["bins"]
    assert home.titles("--series", daily["id"][:5]) == ["bins", "bins"]


def test_lists_are_counted_and_renamed(home):
    home.out("todo", "milk #dairy", "--list", "shop")
    home.out("todo", "tea", "--list", "shop")
    assert home.words("lists").split() == ["shop", "2", "#dairy", "1"]
    assert "2 items" in home.words("lists", "rename", "shop", "food")
    assert home.out("lists")[0] == {"section": "lists", "name": "food", "count": 2}


def test_several_ids_are_edited_together_or_not_at_all(home):
    todo, note = (home.one(kind, "x")["id"][:5] for kind in ("todo", "note"))
    assert [item["list"] for item in home.out("edit", todo, note, "--list", "a")] == ["a", "a"]
    assert "Nothing was changed" in home.refusal("edit", todo, note, "--due", "friday")
    assert "zzzzzzzzzzzz" in home.refusal("delete", todo, "z" * 12)
    assert [item["due"] for item in home.out("list")] == [None, None]


def test_all_that_is_overdue_is_postponed_in_one_command(home):
    home.out("todo", "dated", "--due", "2020-01-06", "--list", "work")
    home.out("todo", "timed", "--due", "2020-01-06 09:30")
    home.out("todo", "not yet", "--due", "2040-01-06")
    assert home.one("postpone", "--overdue", "--list", "work", "--to", "2039-05-01")["wall"] is None
    assert "timed  tomorrow 09:30" in home.words("postpone", "--overdue", "--to", "tomorrow")
    assert "nothing to postpone" in home.words("postpone", "--overdue")
    assert [item["due"] for item in home.out("list")][1:] == ["2039-05-01", "2040-01-06"]
    assert "--overdue" in home.refusal("postpone", status=2)


def test_postponing_all_does_not_cost_a_repeat_its_next_ring(home):
    home.out("todo", "feed the dog", "--due", "2020-01-06 19:00", "--repeat", "every day")
    done = home.invoke("postpone", "--overdue", "--to", "2040-01-06")
    assert done.stdout == "" and "rings again" in done.stderr


def test_a_frequent_reminder_and_a_backlog_do_not_bury_the_day(home):
    home.out("remind", "me every 30 minutes to drink")
    home.out("event", "dinner tomorrow 7pm")
    for number in range(12):
        home.out("todo", f"old {number}", "--due", "2020-01-06", "--priority", number // 4)
    day = home.words("agenda", "tomorrow")
    assert day.count("drink") == 1 and " times in the day" in day and "dinner" in day
    assert "old 11" in day and "old 3" not in day and "and 2 more" in day
    assert "dinner" in home.words()


def test_the_agenda_shows_free_times(home):
    home.out("event", "lunch tomorrow 12-1pm")
    assert "tomorrow 00:00–12:00" in home.words("agenda", "tomorrow", "--free", "2h")


def test_a_job_can_wait_on_a_todo(home):
    id = home.one("todo", "sign")["id"][:4]
    assert f"file it  when {id} is done" in home.words("later", "file it", "--waits-on", id)
