import pytest

from tests.story import Story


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
