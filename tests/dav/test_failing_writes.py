"""A client's write is several commits. Whichever fails, trying again doubles nothing."""

from itertools import count

from tests.dav.client import todo
from tests.dav.conftest import Served
from tests.simulation.disk import Disk

DAILY = "RRULE:FREQ=DAILY"
UPLOADS = [
    ("todos/a.ics", todo("a", "Bins", "DUE;VALUE=DATE:20270104", DAILY)),
    ("todos/a.ics", todo("a", "Bins", "DUE;VALUE=DATE:20270104", "STATUS:COMPLETED")),
    ("todos/b.ics", todo("b", "Bins", "DUE;VALUE=DATE:20270105", DAILY)),
]


async def test_uploads_end_the_same_whichever_commit_fails(open_planner):
    for failing in count(1):
        with Disk().mounted() as disk:
            planner = await open_planner()
        served = await Served(planner).start()
        phone = await served.client()
        await phone.collections()
        disk.commits, disk.fails = 0, failing.__eq__
        statuses = []
        for path, text in UPLOADS:
            while (status := await phone.status("PUT", path, text)) == 503:
                statuses.append(status)
            assert status in (201, 204)
        disk.fails = lambda _: False
        items = await planner.call("planner.list", state="all")
        assert [(one["due"], one["state"]) for one in items] == [
            ("2027-01-04", "done"),
            ("2027-01-05", "open"),
        ], failing
        assert [href[-5:] for href in sorted(await phone.query("todos/"))] == ["a.ics", "b.ics"]
        await served.close()
        if not statuses:
            break
    assert failing > 5
