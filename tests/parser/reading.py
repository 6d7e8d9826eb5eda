"""Phrases said on Wednesday 3 March 2027 at 10:10 in Berlin, and their answers in a few words."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from vyre_planner import parse

TZ = "Europe/Berlin"


def ms(local, tz=TZ):
    return round(datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(tz)).timestamp() * 1000)


NOW = ms("2027-03-03 10:10")


def read(text, kind=None, now=NOW):
    return parse(text, now=now, tz=TZ, kind=kind)


def when(answer):
    """Such as "4 Mar 09:00", "5 Mar, 12 Mar, 19 Mar 09:00", "1:30:00" or "no time"."""
    if answer is None or answer.get("ambiguous"):
        return answer and answer["reason"]
    if "duration_ms" in answer:
        minutes, seconds = divmod(answer["duration_ms"] // 1000, 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if "next" in answer:
        return _rounds([_local(at) for at in answer["next"]])
    if answer["at"] is None:
        return _day(date.fromisoformat(answer["date"])) if "date" in answer else "no time"
    start = _rounds([_local(answer["at"])])
    return f"{start} to {_local(answer['end']):%H:%M}" if "end" in answer else start


def table(columns, text):
    """Parametrizes a test with the rows of a table whose cells are split by "|"."""
    rows = [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]
    return pytest.mark.parametrize(columns.split(), rows, ids=[row[0] for row in rows])


def _local(at):
    return datetime.fromtimestamp(at / 1000, ZoneInfo(TZ))


def _day(day):
    return f"{day.day} {day:%b}" + ("" if day.year == 2027 else f" {day.year}")


def _rounds(moments):
    if len({moment.time() for moment in moments}) == 1:
        return f"{', '.join(map(_day, moments))} {moments[0]:%H:%M}"
    return ", ".join(f"{_day(moment)} {moment:%H:%M}" for moment in moments)
