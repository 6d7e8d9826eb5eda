"""Export one Space into another, and say what differs. It names no field, so it covers new ones."""

import json

# An import is an item's first version, and derives these from the clock and the settings again.
_NOT_CARRIED = {"revision", "next_fire"}


async def exported(story):
    page = await story.call("archive.export")
    rows = page["items"]
    while page.get("next"):
        page = await story.call("archive.export", after=page["next"])
        rows += page["items"]
    return {row["id"]: row for row in json.loads(json.dumps(rows))}


async def _views(story, ids):
    views = {id: await story.get({"id": id}) for id in ids}
    return {id: {n: view[n] for n in view.keys() - _NOT_CARRIED} for id, view in views.items()}


async def round_trip(source, target):
    """Pairs of an id and what became of it, for each item that did not come back whole."""
    rows = await exported(source)
    views = await _views(source, rows)
    answer = await target.call("archive.import", format=1, items=list(rows.values()))
    # A record that makes no sense has lost its bad fields already, and says so.
    whole = [id for id in rows if not views[id].get("problem")]
    skipped = {one["id"]: one["reason"] for one in answer["skipped"]}
    lost = [(id, f"{skipped[id]} {rows[id]}") for id in whole if id in skipped]
    added = [id for id in whole if id not in skipped]
    for before, after in ((rows, await exported(target)), (views, await _views(target, added))):
        for id in added:
            old, new = before[id], after.get(id, {})
            if old["kind"] == "todo" and old.get("parent") not in rows:
                new = new | {"parent": old.get("parent")}  # A Task that is no todo stays behind.
            names = sorted(name for name in old | new if old.get(name) != new.get(name))
            lost += [(id, f"{n} was {old.get(n)!r}, is {new.get(n)!r}: {old}") for n in names]
    return lost
