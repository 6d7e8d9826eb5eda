import os
import re
import subprocess
import sys
from importlib import resources

import pytest

from vyre_planner.errors import PlannerError
from vyre_planner.when.zones import tzdata_version, zone_of


@pytest.mark.parametrize("name", ["america/new_york", " America / New York\n", "AMERICA/NEWYORK"])
def test_a_zone_is_found_whatever_its_case_and_spaces(name):
    assert zone_of(name) is zone_of("America/New_York")
    assert zone_of(name).key == "America/New_York"


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "America", "../zones", "+05:00", None])
def test_anything_else_is_refused(name):
    with pytest.raises(PlannerError, match="not a time zone"):
        zone_of(name)


def test_a_city_alone_is_refused_with_its_zone():
    with pytest.raises(PlannerError, match="Asia/Tokyo"):
        zone_of("tokyo")


def test_the_systems_zone_files_are_not_used(tmp_path):
    (tmp_path / "UTC").write_bytes(
        resources.files("tzdata").joinpath("zoneinfo/Japan").read_bytes()
    )
    code = "from vyre_planner.when.zones import zone_of; print(zone_of('UTC').utcoffset(None))"
    env = os.environ | {"PYTHONTZPATH": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).strip() == b"0:00:00"


def test_the_version_is_ianas():
    assert re.fullmatch(r"20\d\d[a-z]+", tzdata_version())
