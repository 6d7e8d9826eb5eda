from contextlib import AsyncExitStack

import pytest

from tests.kernel.bare import Bare


@pytest.fixture(autouse=True)
def no_installed_modules(monkeypatch):
    monkeypatch.setattr("kernel_stub.modules.entry_points", lambda group: [])


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
async def closed(home):
    """A Space that the test opens itself."""
    async with AsyncExitStack() as stack:
        yield Bare(home, stack)


@pytest.fixture
async def space(closed):
    return await closed.open()
