import pytest


@pytest.fixture
async def home(planner):
    """A household: the owner and Ann in Berlin, and Dad in New York."""
    await planner.call("people.add", name="ann")
    await planner.call("people.add", name="Dad", timezone="America/New_York")
    return planner
