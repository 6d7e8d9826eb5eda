"""This process's right to write a Space."""

import asyncio

from kernel_stub.errors import KernelError


class Lead:
    """On SQLite it is the home's lock, which is never lost. On PostgreSQL it is a `Claim`."""

    loss: KernelError | None = None

    async def lost(self) -> None:
        await asyncio.Future()

    async def confirm(self) -> None:
        """Wait until no other process can have taken over. Raises if one has."""

    async def announce(self, url: str, token: str) -> None:
        """Tell the commands that run in other homes where the daemon is."""
