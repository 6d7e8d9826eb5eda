"""The daemon's process: it holds the Space until a signal, and never waits on its own output."""

import asyncio
import logging
import os
import threading
from contextlib import AsyncExitStack, suppress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from kernel_stub import Kernel, KernelError
from kernel_stub.config import Config, needed_database, read_config
from kernel_stub.http.daemon import daemon, withdraw
from kernel_stub.http.server import Listener, listener_on
from kernel_stub.kernel import open_space
from kernel_stub.modules import preload_modules
from kernel_stub.space import Space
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

log = logging.getLogger(__name__)

_HINTS = {
    'add "timer 5 seconds"': "it rings here",
    "done": "stops the ring",
    "--help": "all the rest",
}


# Only a daemon has devices that may bring answers, and lives long enough to wait for them.
_CONFIG: Json = {"planner": {"head_start_s": 5}}
_STANDBY_WAIT_S = 3600
_RETRY_S = 0.5


class Server:
    """`_space` is set while this process leads. The listener outlasts that, on PostgreSQL."""

    def __init__(
        self,
        session: Session,
        host: str | None,
        port: int | None,
        url: str | None,
        advertise: str | None = None,
    ) -> None:
        self._session, self._host, self._port, self._url = session, host or "127.0.0.1", port, url
        self._advertise = advertise
        self._space: Space | None = None
        self._listener: Listener | None = None
        self._printing: threading.Thread | None = None

    def serve(self, all_spaces: bool = False) -> None:
        with suppress(asyncio.CancelledError):
            asyncio.run(self._until_signalled(all_spaces))
        if self._printing:
            self._printing.join(1)
            if self._printing.is_alive():
                os._exit(0)  # It is stuck on output that no one reads. All else has closed.

    async def _until_signalled(self, all_spaces: bool) -> None:
        # Once only, so that a slip in a later edit of the file cannot stop a takeover.
        self._config = config = read_config(self._session.home, _CONFIG)
        if all_spaces:
            serving = asyncio.ensure_future(self._serve_all_spaces(needed_database(config)))
        elif config.kernel.database and config.kernel.enabled:
            serving = asyncio.ensure_future(self._lead_or_stand_by(config))
        else:
            serving = asyncio.ensure_future(self._serve_alone())

        def stop() -> None:
            # Once only: a second signal must not cut the closing short.
            if not serving.cancelling():
                if self._listener:
                    self._listener.stop_accepting()
                serving.cancel()

        supervision.on_stop_signal(stop)
        watchdog = asyncio.ensure_future(supervision.feed_watchdog(self._answers))
        try:
            await serving
        finally:
            watchdog.cancel()

    async def _serve_alone(self) -> None:
        home = self._session.home
        wait = LockWait(home, WAIT_S)
        async with AsyncExitStack() as stack:
            while isinstance(space := await self._open(stack, POLL_S), KernelError):
                if (other := Daemon.of(home)) and not other.has_exited:
                    why = f"A daemon already serves {home}, at {other.url} (pid {other.pid})."
                    raise PlannerError("busy", f"{why} Use it, or stop it first.")
                if wait.is_over():
                    raise space
            await self._lead(space, await self._listen(stack))

    async def _lead_or_stand_by(self, config: Config) -> None:
        from kernel_stub.http.standby import Standby
        from kernel_stub.store.postgres.lease import lease_on

        database = needed_database(config)
        async with AsyncExitStack() as stack:
            listener = await self._listen(stack)
            await _wait_for(database)
            lease = await stack.enter_async_context(lease_on(database))
            listener.app = Standby(lease, config.kernel.space)
            withdraw(self._session.home, listener.url)
            if not await self._lead_if_free(listener, POLL_S):
                self._say_standing_by(listener.url)
                preload_modules()
            while True:
                try:
                    await self._lead_if_free(listener, _STANDBY_WAIT_S)
                except KernelError as error:
                    if error.code != "unavailable":
                        raise
                    log.warning("This standby cannot take over yet. %s", error)
                    await asyncio.sleep(_RETRY_S)

    async def _lead_if_free(self, listener: Listener, wait_s: float) -> bool:
        async with AsyncExitStack() as stack:
            if isinstance(space := await self._open(stack, wait_s), KernelError):
                return False
            await self._lead(space, listener)
            log.warning("This process has lost the lead, and is standing by.")
        return True

    async def _serve_all_spaces(self, database: str) -> None:
        from kernel_stub.hub.serving import hub

        config = self._config.with_kernel(url=self._url or self._config.kernel.url)
        async with AsyncExitStack() as stack:
            listener = await self._listen(stack)
            await _wait_for(database)
            await stack.enter_async_context(hub(self._session.home, config, listener, _routes_of))
            url = (self._url or listener.url).rstrip("/")
            said = {"type": "serving", "url": url, "all_spaces": True}
            self._session.answer(said, "Vyre Planner has each Space at", f"{url}/s/NAME/")
            await asyncio.Future()

    async def _open(self, stack: AsyncExitStack, wait_s: float) -> Space | KernelError:
        """The refusal, if another process still holds the Space after the wait."""
        config = self._config.with_kernel(lock_wait_s=wait_s)
        try:
            return await stack.enter_async_context(open_space(self._session.home, config))
        except KernelError as error:
            if error.code != "busy":
                raise
            return error

    async def _listen(self, stack: AsyncExitStack) -> Listener:
        async def on(port: int) -> Listener:
            listening = listener_on(self._host, port, self._advertise)
            self._listener = await stack.enter_async_context(listening)
            return self._listener

        if self._port is None:
            # Another home may have the usual port. Ringing matters more than the number.
            with suppress(KernelError):
                return await on(DEFAULT_PORT)
        return await on(self._port or 0)

    async def _lead(self, space: Space, listener: Listener) -> None:
        """Returns when another process has taken over."""
        kernel, home = Kernel(space), self._session.home
        stream = EventStream(lambda: Daemon.of(home), lambda _: None)
        start = await _starting_point(kernel)
        async with daemon(space, listener, self._url, _routes_of(kernel)) as url:
            arguments = (stream, url, start)
            self._printing = threading.Thread(target=self._print, args=arguments, daemon=True)
            self._printing.start()
            self._space = space
            try:
                await kernel.lost()
            finally:
                self._space = None
                stream.stopped.set()

    async def _answers(self) -> None:
        """Returns once all that is due has rung, or been refused. It hangs if the planner does."""
        if self._space:
            with suppress(KernelError):
                await Kernel(self._space).call("planner.ringing")

    def _say_standing_by(self, url: str) -> None:
        words = "Another process leads this Space. Standing by at"
        self._session.answer({"type": "standby", "url": url}, words, url)

    def _print(self, stream: EventStream, url: str, start: Json) -> None:
        """Runs in a thread, over HTTP, so that a paused terminal or a full pipe delays no ring."""
        own = Daemon.of(self._session.home)
        try:
            with suppress(NotReached, NoAnswer, PlannerError):
                if own:
                    self._greet(url, sign_in(own), start.get("box"))
                    _warn_if_silent(self._session)
                    printer = Printer(self._session, lambda: _settings_of(own))
                    printer.rings(start.get("ringing", ()))
                    for events in stream.events(TYPES, start.get("last_event")):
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


async def _wait_for(database: str) -> None:
    """After a power cut, the planner may well be up before its database is."""
    from kernel_stub.store.postgres import server

    while outage := await asyncio.to_thread(server.Server(database).outage):
        log.warning("Waiting for the database. %s", outage)
        await asyncio.sleep(_RETRY_S)


def _routes_of(kernel: Kernel) -> list[BaseRoute]:
    return [*deck.mount(kernel), mcp_route(kernel), _problems_route(kernel)]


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


def _settings_of(own: Daemon) -> Json:
    with suppress(PlannerError):
        return dict(own.call("planner.settings", {}))
    return {}


def _problems_route(kernel: Kernel) -> Route:
    """For `planner status`. /healthz needs no token, so it may not say what is wrong."""

    async def problems(request: Request) -> Response:
        caller = kernel.caller_of(request.headers.get("authorization", "").removeprefix("Bearer "))
        if caller is None or not caller.is_person:
            return Response(status_code=401)
        return JSONResponse({"problems": kernel.problems()})

    return Route("/cli/problems", problems)
