"""An iCalendar export of 100,000 items, and its import, by the real `planner` command."""

import json
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.bench_import import command, import_s
from tests.benchmarks.figures import Figure, show
from tests.surfaces.processes import Home

MEMORY_MB = 200


def export_figures(folder, count):
    home, first_ms = Home(folder / "large"), int(time.time() + 86_400) * 1000
    with open(folder / "large.json", "w") as archive:
        # Row by row: a child's peak memory starts at that of the process that starts it.
        archive.write('{"format": 1, "items": [')
        for number in range(count):
            id = f"{number:012}".translate(str.maketrans("0123456789", "abcdefghij"))
            kind = "todo" if number % 2 else "reminder"
            row = {
                "id": id,
                "kind": kind,
                "title": f"Item {number}",
                "at": first_ms + number * 60_000,
            }
            archive.write(("," if number else "") + json.dumps(row))
        archive.write("]}")
    peer = import_s(home, folder / "large.json", count)
    seconds, peak_mb = command(home, folder / "large.ics", "export")
    back = import_s(Home(folder / "back"), folder / "large.ics", count)
    name = f"iCalendar export of {count:,} items"
    yield Figure(f"{name}, peak memory", peak_mb, MEMORY_MB, "MB", "<=1", "the limit")
    yield Figure(name, seconds, peer, "s", "", "their JSON import")
    yield Figure("Importing that export", back, peer, "s", "", "their JSON import")


def run(count=100_000):
    with tempfile.TemporaryDirectory() as folder:
        return list(export_figures(Path(folder), count))


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
