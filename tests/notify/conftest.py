import pytest

from tests.notify.ntfy_server import NtfyServer
from tests.notify.peers import Hook, Mailbox
from tests.notify.ward import Ward


@pytest.fixture
async def open_ward(tmp_path):
    wards = []

    async def opened(**arguments):
        wards.append(await Ward(tmp_path / f"ward{len(wards)}", **arguments).start())
        await wards[-1].set(enabled=True)
        return wards[-1]

    yield opened
    for ward in wards:
        await ward.stop()


@pytest.fixture
async def ward(open_ward):
    return await open_ward()


@pytest.fixture
def peer():
    """Starts a loopback server, a `Hook` unless told otherwise, and stops it after the test."""
    peers = []

    def started(*answers, kind=Hook, **options):
        peers.append(kind(*answers, **options))
        return peers[-1]

    yield started
    for one in peers:
        one.close()


@pytest.fixture
async def hook(ward, peer):
    """The owner's webhook."""
    started = peer()
    await ward.channel("hook", started)
    return started


@pytest.fixture
def ntfy(peer, tmp_path):
    """Starts a real ntfy server, with these options."""
    return lambda *options: peer(tmp_path, *options, kind=NtfyServer)


@pytest.fixture
async def mailbox():
    box = Mailbox()
    yield box
    box.server.close()
