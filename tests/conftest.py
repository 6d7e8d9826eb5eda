from pathlib import Path

import pytest

from tests.postgres import Postgres, as_the_store
from tests.story import Story

ON_BOTH_STORES = ("conformance", "planner", "simulation")


def pytest_addoption(parser):
    parser.addoption("--store", choices=["sqlite", "postgres"], help="Run every test on this one.")


def pytest_generate_tests(metafunc):
    folder = metafunc.definition.path.relative_to(Path(__file__).parent).parts[0]
    chosen = metafunc.config.getoption("store", None)
    if metafunc.definition.get_closest_marker("sqlite") or folder == "stores":
        return
    if chosen or folder in ON_BOTH_STORES:
        metafunc.parametrize("store", [chosen] if chosen else ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    with Postgres.started() as server:
        yield server


@pytest.fixture(autouse=True)
def store(request):
    """Where each Space that a test opens in this process is kept."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield "sqlite"
        return
    with as_the_store(request.getfixturevalue("postgres").url):
        yield "postgres"


@pytest.fixture
async def open_planner(tmp_path):
    """Opens a `Story` in a new home, with any of its arguments, and closes it after the test."""
    stories = []

    async def opened(**arguments):
        stories.append(Story(tmp_path / f"home{len(stories)}", **arguments))
        return await stories[-1].start()

    yield opened
    for story in stories:
        await story.stop()


@pytest.fixture
async def planner(open_planner):
    return await open_planner()
