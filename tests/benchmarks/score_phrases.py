"""Score the parser on a file of cases: python -m tests.benchmarks.score_phrases CASES.jsonl

Each line has `set`, `text`, `now` (local), `tz` and `expect`. A case is right if all that it
expects is met, declined if the answer is null or ambiguous, and else wrong: so is an item whose
time was left in its title, and a repeat where one time is expected. `expect` may also
name a `title`.
"""

import argparse
import json
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from vyre_planner import parse
from vyre_planner.when.wall import local_of, ms_of
from vyre_planner.when.zones import zone_of

HINTS = {"when": "reminder", "repeat": "reminder", "duration": "timer", "command": None}


def read_cases(path):
    lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    return [json.loads(line) for line in lines if line.strip()]


def answer_to(case):
    now = ms_of(datetime.fromisoformat(case["now"]), zone_of(case["tz"]))
    return parse(case["text"], now=now, tz=case["tz"], kind=HINTS[case["set"]])


def observed(answer, zone):
    """The answer, in the terms that a case's `expect` uses."""
    local = "" if answer["at"] is None else f"{local_of(answer['at'], zone):%Y-%m-%dT%H:%M}"
    return {
        "kind": answer["kind"],
        "title": answer["title"],
        "local": local,
        "date": local[:10] or answer.get("date"),
        "wall": local[11:],
        "duration_ms": answer.get("duration_ms"),
        "occurrences": [f"{local_of(ms, zone):%Y-%m-%d}" for ms in answer.get("next", ())],
    }


def verdict_on(case, answer):
    if answer is None or answer.get("ambiguous"):
        return "declined"
    seen = observed(answer, zone_of(case["tz"]))
    expect = case["expect"]
    if "local" in expect or "date" in expect:
        expect = {"occurrences": []} | expect
    return "right" if all(seen[name] == value for name, value in expect.items()) else "wrong"


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", help="a JSON Lines file")
    arguments.add_argument(
        "--misses", action="store_true", help="print each case that is not right"
    )
    given = arguments.parse_args()
    tallies = defaultdict(Counter)
    for case in read_cases(given.cases):
        answer = answer_to(case)
        verdict = verdict_on(case, answer)
        tallies[case["set"]][verdict] += 1
        if given.misses and verdict != "right":
            print(f"{verdict}: {case['text']!r} at {case['now']}: {case['expect']}, got {answer}")
    print("| Set | Cases | Right | Declined | Wrong |\n|---|--:|--:|--:|--:|")
    for name, tally in [*sorted(tallies.items()), ("all", sum(tallies.values(), Counter()))]:
        total = tally.total()
        shares = (
            f"{tally[v]} ({tally[v] / (total or 1):.1%})" for v in ("right", "declined", "wrong")
        )
        print(f"| {name} | {total} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
