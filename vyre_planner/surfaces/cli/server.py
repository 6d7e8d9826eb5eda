"""The daemon's process: it holds the Space until a signal, and never waits on its own output."""

import asyncio
import os
import threading
from contextlib import AsyncExitStack, suppress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kernel_stub import Kernel, KernelError
from kernel_stub.config import read_config
from vyre_planner.errors import PlannerError
from vyre_planner.surfaces import deck
from vyre_planner.surfaces.cli import supervision
from vyre_planner.surfaces.cli.event_printer import TYPES, Printer
from vyre_planner.surfaces.cli.program import typed_as
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.sign_in import show_sign_in, sign_in
from vyre_planner.surfaces.client.daemon import DEFAULT_PORT, Daemon, NoAnswer, NotReached
from vyre_planner.surfaces.client.events import EventStream
from vyre_planner.surfaces.client.lock_wait import POLL_S, WAIT_S, LockWait
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.mcp.http import mcp_route

_HINTS = {
    'add "timer 5 seconds"': "it rings here",
    "done": "stops the ring",
    "--help": "all the rest",
}


class Server:
    def __init__(
        self, session: Session, host: str | None, port: int | None, url: str | None
    ) -> None:
        self._session, self._host, self._port, self._url = session, host or "127.0.0.1", port, url
        self._stream = EventStream(lambda: Daemon.of(session.home), lambda _: None)
        self._printing: threading.Thread | None = None

    def serve(self) -> None:
        with suppress(asyncio.CancelledError):
            asyncio.run(self._until_signalled())
        if self._printing:
            self._printing.join(1)
            if self._printing.is_alive():
                os._exit(0)  # It is stuck on output that no one reads. All else has closed.

    async def _until_signalled(self) -> None:
        serving = asyncio.ensure_future(self._serve())

        def stop() -> None:
            # Once only: a second signal must not cut the closing short.
            if not self._stream.stopped.is_set():
                self._stream.stopped.set()
                serving.cancel()

        supervision.on_stop_signal(stop)
        await serving

    async def _serve(self) -> None:
        async with AsyncExitStack() as stack:
            kernel = await self._open(stack)
            start = await _starting_point(kernel)
            url = await self._listen(kernel, stack)
            self._printing = threading.Thread(target=self._print, args=(url, start), daemon=True)
            self._printing.start()
            await supervision.feed_watchdog(lambda: _answers(kernel))
            await asyncio.Future()

    async def _open(self, stack: AsyncExitStack) -> Kernel:
        home = self._session.home
        wait = LockWait(home, WAIT_S)
        # Only a daemon has devices that may bring answers, and lives long enough to wait for them.
        config = {"kernel": {"lock_wait_s": POLL_S}, "planner": {"head_start_s": 5}}
        while True:
            try:
                return await stack.enter_async_context(Kernel.open(home, config=config))
            except KernelError as error:
                if error.code != "busy" or wait.is_over():
                    raise
            if (other := Daemon.of(home)) and not other.has_exited:
                why = f"A daemon already serves {home}, at {other.url} (pid {other.pid})."
                raise PlannerError("busy", f"{why} Use it, or stop it first.")

    async def _listen(self, kernel: Kernel, stack: AsyncExitStack) -> str:
        routes = [*deck.mount(kernel), mcp_route(kernel), _problems_route(kernel)]

        async def on(port: int) -> str:
            serving = kernel.serve(host=self._host, port=port, url=self._url, routes=routes)
            return await stack.enter_async_context(serving)

        if self._port is None:
            # Another home may have the usual port. Ringing matters more than the number.
            with suppress(KernelError):
                return await on(DEFAULT_PORT)
        return await on(self._port or 0)

    def _print(self, url: str, start: Json) -> None:
        """Runs in a thread, over HTTP, so that a paused terminal or a full pipe delays no ring."""
        daemon = Daemon.of(self._session.home)
        try:
            with suppress(NotReached, NoAnswer):
                if daemon:
                    self._greet(url, sign_in(daemon), start.get("box"))
                    _warn_if_silent(self._session)
                    printer = Printer(self._session, lambda: _settings_of(daemon))
                    printer.rings(start.get("ringing", ()))
                    for events in self._stream.events(TYPES, start.get("last_event")):
                        printer.events(events)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def _greet(self, url: str, offer: Json, box: str | None) -> None:
        session, command = self._session, typed_as(self._session.home)
        if session.json:
            hints = [f"{command} {words}" for words in _HINTS]
            return session.emit(
                {
                    "type": "serving",
                    "url": url,
                    "home": str(session.home),
                    "sign_in": offer,
                    "try": hints,
                }
            )
        session.say(
            ("Vyre Planner", "bold"), "is keeping time at", url, (f"({session.home})", "dim")
        )
        session.say()
        show_sign_in(session, offer)
        if box:
            return session.heading(f"Paired with {box}, which rings. To see it: {command} watch")
        session.heading("In another terminal, try:")
        for words, does in _HINTS.items():
            session.say(f"  {command} {words:{max(map(len, _HINTS))}} ", (f"# {does}", "dim"))
        return session.say()


async def _answers(kernel: Kernel) -> None:
    """Returns once all that is due has rung, or been refused. It hangs if the planner does."""
    with suppress(KernelError):
        await kernel.call("planner.ringing")


async def _starting_point(kernel: Kernel) -> Json:
    """What is ringing, with its event cursor. On a paired machine, the box's address instead."""
    with suppress(KernelError):
        if (link := await kernel.call("link.status"))["paired"]:
            return {"box": link["url"]}
    with suppress(KernelError):
        return dict(await kernel.call("planner.ringing", {"cursor": True}))
    return {}


def _warn_if_silent(session: Session) -> None:
    with suppress(KernelError):
        kernel = read_config(session.home, {}).kernel
        if kernel.passive or not kernel.enabled:
            setting = "passive = true" if kernel.enabled else "enabled = false"
            session.note(f"Nothing will ring while {session.home / 'config.toml'} has {setting}.")


def _settings_of(daemon: Daemon) -> Json:
    with suppress(PlannerError):
        return dict(daemon.call("planner.settings", {}))
    return {}


def _problems_route(kernel: Kernel) -> Route:
    """For `planner status`. /healthz needs no token, so it may not say what is wrong."""

    async def problems(request: Request) -> Response:
        caller = kernel.caller_of(request.headers.get("authorization", "").removeprefix("Bearer "))
        if caller is None or not caller.is_person:
            return Response(status_code=401)
        return JSONResponse({"problems": kernel.problems()})

    return Route("/cli/problems", problems)
