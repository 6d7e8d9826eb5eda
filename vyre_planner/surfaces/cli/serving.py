"""`planner serve`."""

import click

from vyre_planner.surfaces.cli.frame import verb
from vyre_planner.surfaces.cli.run import Run

PORT = 7707


@verb("serve", examples=["planner serve", "planner serve --url https://planner.example.org"])
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, help="0 picks a free one.")
@click.option("--url", help="The outside address, used in every link.")
def serve(run: Run, host: str, port: int, url: str | None) -> None:
    """Keep time, print each ring, and serve the page and the API."""
    import asyncio
    import signal

    from kernel_stub import Kernel

    async def main() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with (
            Kernel.open(run.home, config={"kernel": {"lock_wait_s": 20}}) as kernel,
            kernel.serve(host=host, port=port, url=url),
        ):
            await stop.wait()

    asyncio.run(main())
