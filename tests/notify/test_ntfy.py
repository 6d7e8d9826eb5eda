"""Against a real ntfy server: what a phone is left showing, and how the day's quota is spent."""

from tests.notify.peers import Ntfy
from tests.story import DAY, HOUR, MINUTE, refused


async def phone(ward, server, topic="mine", **fields):
    return await ward.channel(topic, type="ntfy", url=f"{server.url}/{topic}", **fields)


async def nag(ward, times, gap_ms=5 * MINUTE):
    for _ in range(times):
        await ward.wait(gap_ms)


async def test_each_ring_alerts_anew_and_replaces_the_last_and_an_answer_clears_it(ward, ntfy):
    server = ntfy()
    await phone(ward, server)
    pills, _ = await ward.remind("pills", escalate_max=2), await ward.ring("tea")
    await ward.wait(5 * MINUTE)
    await ward.restart()
    await ward.wait(5 * MINUTE)
    assert len({message["sequence_id"] for message in server.messages("mine")}) == 4
    tea, last = server.showing("mine")
    assert last["message"] == "Due Mon 04 Jan 06:01, ring 3"
    await ward.snooze(pills, minutes=60)
    await ward.kernel.idle()
    assert (server.showing("mine"), set(await ward.states())) == ([tea], {"delivered"})


async def test_an_answer_clears_each_rung_of_a_ladder(ward, ntfy):
    server = ntfy()
    await phone(ward, server)
    await phone(ward, server, "nurses", person="nurse")
    [item] = await ward.ring("pills", escalate_to=["nurse"])
    await ward.wait(5 * MINUTE)
    assert [len(server.showing(topic)) for topic in ("mine", "nurses")] == [1, 1]
    await ward.done(item)
    await ward.kernel.idle()
    assert [server.showing(topic) for topic in ("mine", "nurses")] == [[], []]


async def test_a_repeats_next_round_clears_the_one_before(ward, ntfy):
    server = ntfy()
    await phone(ward, server)
    await ward.ring("stretch", repeat="every hour")
    await nag(ward, 2, HOUR)
    assert [message["message"] for message in server.showing("mine")] == ["Due Mon 04 Jan 08:01"]


async def test_nagging_and_clearing_leave_the_end_of_the_quota_to_new_rings(ward, ntfy):
    server = ntfy("--visitor-message-daily-limit", "20")
    await phone(ward, server, label=True)
    [pills] = await ward.ring("pills", escalate_max=10)
    await ward.ring("water", escalate_max=10)
    await nag(ward, 10)
    await ward.done(pills)
    await ward.ring("first", "second")
    titles = [message["message"].split("\n")[0] for message in server.messages("mine")]
    assert (sorted(titles[-2:]), await ward.deliveries(state="failed")) == (["first", "second"], [])
    assert {"quota" in d["error"] for d in await ward.deliveries(state="skipped")} == {True}


async def test_the_servers_reason_for_a_refusal_is_in_the_audit(ward, ntfy):
    await phone(ward, ntfy("--visitor-message-daily-limit", "1"))
    await ward.ring("pills", "tea")
    [refusal] = [row["detail"] for row in await ward.audit() if row["event"] == "deferred"]
    assert "HTTP 429" in refusal and "daily message quota reached" in refusal


async def test_the_longest_wording_is_taken_as_a_message_and_not_a_file(ward, ntfy):
    server = ntfy()
    await phone(ward, server, subject="{title}", template="{name}: {body}")
    await ward.ring("🩺" * 500, body="🩺" * 5000)
    [message] = server.messages("mine")
    assert message["message"].startswith("owner: 🩺") and message["message"].endswith("🩺…")


async def test_a_server_too_old_to_clear_fails_nothing(ward, peer):
    await phone(ward, old := peer(kind=Ntfy))
    [item] = await ward.ring("pills", escalate_max=1)
    await ward.wait(5 * MINUTE)
    await ward.done(item)
    await ward.wait(DAY)
    assert (len(old.messages), await ward.states()) == (2, ["delivered", "delivered", "skipped"])


async def test_a_topic_is_shown_as_the_android_app_subscribes_to_it(ward):
    with refused("bad_input", "url"):
        await ward.channel("first", type="ntfy")
    first = await ward.channel("first", type="ntfy", url="https://u:p@127.0.0.1:9/a/", token="tk")
    second = await ward.channel("second", type="ntfy")
    plain = await ward.channel("plain", type="ntfy", url="http://127.0.0.1:9/b")
    assert first["subscribe"] == "ntfy://127.0.0.1:9/a"
    assert second["subscribe"].startswith("ntfy://127.0.0.1:9/planner-") and second["token"]
    assert plain["subscribe"] == "ntfy://127.0.0.1:9/b?secure=false"
