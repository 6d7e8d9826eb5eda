import os

import pytest
import pytest_asyncio

from tests.surfaces.deck.browser import NO_BROWSER, Box, chromium, chromium_path


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    if not chromium_path():
        (pytest.fail if "CI" in os.environ else pytest.skip)(NO_BROWSER)
    async with chromium() as running:
        yield running


@pytest_asyncio.fixture(loop_scope="session")
async def box(browser, tmp_path):
    """Any uncaught error or breach of the security policy in one of its pages fails the test."""
    box = await Box(browser, tmp_path / "home").start()
    yield box
    await box.close()
    assert box.faults == []
