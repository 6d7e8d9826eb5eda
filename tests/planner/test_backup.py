"""A backup is checked before it replaces anything, and so is a restore."""

import pytest

import kernel_stub
from tests.story import Story, refused


async def with_notes(home, *titles):
    story = await Story(home).start()
    for title in titles:
        await story.add(kind="note", title=title, body="padding " * 200)
    await story.stop()
    return story


def scramble_a_page(data):
    at = data.index(b"note 20") // 4096 * 4096
    return data[:at] + b"\xff" * 4096 + data[at + 4096 :]


DAMAGE = {
    "a page": scramble_a_page,
    "a row": lambda data: data.replace(b'"title":"note 20"', b'"title"?"note 20"'),
    "cut short": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "one byte": lambda data: data[:1],
    "another file": lambda data: b"not a database " * 500,
}


@pytest.mark.sqlite
@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_file_replaces_neither_a_backup_nor_a_store(tmp_path, damage):
    home, copy = tmp_path / "home", tmp_path / "copy.db"
    await with_notes(home, *(f"note {number}" for number in range(40)))
    kernel_stub.backup(home, copy)
    store, good = home / "space.db", copy.read_bytes()
    store.write_bytes(bad := DAMAGE[damage](store.read_bytes()))
    with refused("unavailable", "no copy was made"):
        kernel_stub.backup(home, copy)
    assert copy.read_bytes() == good

    assert kernel_stub.restore(home, copy).read_bytes() == bad
    copy.write_bytes(bad)
    with refused("unavailable", "another backup"):
        kernel_stub.restore(home, copy)
    story = await Story(home).start()
    assert len(await story.titles()) == 40
    await story.stop()


async def test_a_restore_waits_for_the_daemon_and_can_be_undone(tmp_path):
    home, copy = tmp_path / "home", tmp_path / "copy.db"
    story = await with_notes(home, "old")
    kernel_stub.backup(home, copy)
    await story.start()
    await story.add("note new")
    with refused("busy", "stop it"):
        kernel_stub.restore(home, copy)
    await story.stop()
    for titles in (["old"], ["new", "old"]):
        copy = kernel_stub.restore(home, copy)
        await story.start()
        assert sorted(await story.titles()) == titles
        await story.stop()


@pytest.mark.sqlite
async def test_an_empty_store_is_damage_and_not_a_new_space(tmp_path):
    story = await with_notes(tmp_path, "x")
    (tmp_path / "space.db").write_bytes(b"")
    with refused("unavailable", "damaged", "--restore"):
        await story.start()
