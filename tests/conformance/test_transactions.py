"""`Transaction`, `Gateway.commit` and `Gateway.save`."""

import re

import pytest

from tests.conformance.probe import DAY, HOUR, NOW, library
from tests.conformance.refusals import refused


async def test_a_record_carries_its_version_times_and_creator(host, own):
    book = await own.write("create", "book", {"title": "Atlas", "shelf": None}, caller="mcp")
    assert re.fullmatch("[a-z2-7]{12}", book.id)
    assert (book.type, book.version, book.creator, book.deleted) == ("book", 1, "mcp", None)
    assert (book.created, book.updated, book.data) == (NOW, NOW, {"title": "Atlas"})


async def test_an_update_merges_and_none_clears(host, own):
    book = await own.book(shelf="top", pages=9)
    await host.advance(HOUR)
    book = await own.write("update", "book", book.id, {"shelf": None, "read": True})
    assert book.data == {"title": "Atlas", "pages": 9, "read": True}
    assert (book.version, book.created, book.updated) == (2, NOW, NOW + HOUR)


@pytest.mark.parametrize("act", ["update", "delete", "expect"])
async def test_a_stale_version_is_a_conflict(own, act):
    book = await own.book()
    await own.write("update", "book", book.id, {"pages": 1})
    with refused("version_conflict"):
        await own.write(act, "book", book.id, *([{"pages": 2}] if act == "update" else []), 1)


async def test_a_version_is_the_one_from_before_the_transaction(own):
    book, transaction = await own.book(), own.transaction()
    transaction.update("book", book.id, {"pages": 1}, book.version)
    transaction.update("book", book.id, {"read": True}, book.version)
    saved = await own.gateway.save(transaction)
    assert saved[book.id].data == {"title": "Atlas", "pages": 1, "read": True}


async def test_a_refused_transaction_leaves_no_trace_and_spares_its_neighbours(own):
    before, batch = own.gateway.last_event, [own.transaction() for _ in range(3)]
    ids = [one.create("book", {"title": title}) for one, title in zip(batch, "ABC", strict=True)]
    batch[1].emit("library.said", {})
    batch[1].update("book", ids[0], {"pages": "many"})
    first, second, third = await own.gateway.commit(batch)
    assert (list(first), second.code, list(third)) == ([ids[0]], "bad_input", [ids[2]])
    assert await own.titles() == ["A", "C"]
    assert [e.payload["id"] for e in (await own.gateway.events(before)).events] == ids[::2]


async def test_a_transaction_sees_those_before_it_in_the_batch(own):
    first, second = own.transaction(), own.transaction()
    id = first.create("book", {"title": "A"}, own.gateway.new_id())
    second.update("book", id, {"pages": 2}, 1)
    second.create("book", {"title": "B", "sequel": id})
    assert (await own.gateway.commit([first, second]))[1][id].version == 2


async def test_an_id_is_used_once_across_records_and_tasks(own):
    with refused("version_conflict"):
        await own.write("create", "task", {"title": "Dust"}, (await own.book()).id)


async def test_a_deleted_record_is_found_only_on_request_until_restored(own):
    book = await own.book()
    await own.write("delete", "book", book.id)
    assert (await own.gateway.get([book.id, "a" * 12]))[book.id].deleted == NOW
    assert (await own.titles(), await own.titles(deleted=True)) == ([], ["Atlas"])
    await own.write("restore", "book", book.id)
    assert (await own.titles(), await own.titles(deleted=True)) == (["Atlas"], [])


async def test_an_import_keeps_its_times(own):
    times, transaction = {"created": NOW - 9 * DAY, "updated": NOW - DAY}, own.transaction("cli")
    book = transaction.create("book", {"title": "A"}, **times)
    task = transaction.create("task", {"title": "B", "ended": NOW - 2 * DAY}, **times)
    transaction.delete("book", book)
    transaction.move(task, "complete")
    await own.gateway.save(transaction)
    saved = await own.gateway.get([book, task])
    assert [(r.created, r.updated) for r in saved.values()] == [(NOW - 9 * DAY, NOW - DAY)] * 2
    assert (saved[book].deleted, saved[task].data["ended"]) == (NOW - DAY, NOW - 2 * DAY)
    with refused("bad_input"):
        await own.write("create", "book", {"title": "A"}, created=-1)


async def test_what_was_saved_is_there_after_a_restart(open_host):
    async with open_host(before := library()):
        book = await before.book(extra={"tags": ["é", 1.5, None]})
        cursor = before.gateway.last_event
    async with open_host(after := library()):
        assert (await after.gateway.get([book.id]))[book.id].data == book.data
        await after.book()
        assert after.gateway.last_event > cursor


async def test_a_module_is_held_to_its_manifest(own, other):
    book = await own.book()
    event = await own.write("create", "event", {"title": "Fair", "starts_at": "2027-01-02"})
    assert list(await other.gateway.get([book.id, event.id])) == [book.id]
    with refused("denied"):
        await other.gateway.find("event")
    with refused("denied"):
        await other.write("update", "book", book.id, {"pages": 1}, caller="cli")
    with refused("denied"):
        await other.write("emit", "library.said", {})


async def test_a_system_type_is_written_only_by_its_module(own, other):
    assert (await own.write("create", "ledger", {"total": 1})).data == {"total": 1}
    with refused("denied"):
        await other.write("create", "ledger", {"total": 2})


async def test_a_secret_is_its_modules_alone(own, other):
    book = await own.book(code="sesame")
    assert (await own.gateway.get([book.id]))[book.id].data["code"] == "sesame"
    assert (await other.gateway.find("book")).records[0].data == {"title": "Atlas"}
    with refused("denied"):
        await other.gateway.count("book", {"code": "sesame"})
