"""`kernel_stub` as the conformance tests drive a host. Another host's adapter has this shape."""

from contextlib import asynccontextmanager
from types import SimpleNamespace
from unittest.mock import patch

from kernel_stub import FakeClock, Kernel


@asynccontextmanager
async def open_host(home, *, now_ms, modules, config, passive, enabled):
    """Start just `modules`, on a fake clock at `now_ms`, with the data that `home` holds."""
    clock = FakeClock(now_ms)
    config = {**config, "kernel": {"passive": passive, "enabled": enabled}}
    with patch("kernel_stub.modules.entry_points", return_value=[]):
        async with Kernel.open(home, clock=clock, config=config, modules=modules) as kernel:
            yield SimpleNamespace(call=kernel.call, advance=clock.advance, jump=clock.jump)
