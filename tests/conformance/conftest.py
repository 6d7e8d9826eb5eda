"""Runs on the host that VYRE_HOST names, as `package.module:function`. See docs/hosts.md."""

import os
import pkgutil

import pytest

from tests.conformance.probe import NOW, Probe, library

ADAPTER = os.environ.get("VYRE_HOST", "tests.conformance.stub:open_host")


@pytest.fixture
def open_host(tmp_path):
    """Each opening in one test is of the same Space."""

    def opening(*modules, config=None, passive=False, enabled=True):
        return pkgutil.resolve_name(ADAPTER)(
            tmp_path / "home",
            now_ms=NOW,
            modules=list(modules),
            config=config or {},
            passive=passive,
            enabled=enabled,
        )

    return opening


@pytest.fixture
def modules():
    reader = Probe("reader", reads=["book"], writes=["task", "ledger"], tools=["library.echo"])
    return library(), reader


@pytest.fixture
async def host(open_host, modules):
    async with open_host(*modules) as host:
        yield host


@pytest.fixture
def own(host, modules):
    """The module that declares `book` and `ledger`."""
    return modules[0]


@pytest.fixture
def other(host, modules):
    """A module that may read `book`."""
    return modules[1]
