"""A Space's tools, wherever it is open. A write that may have been taken is never sent twice."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.client.daemon import Daemon, NoAnswer, NotReached, WrongToken

if TYPE_CHECKING:
    from vyre_planner.surfaces.client.store import Store

Json = dict[str, Any]

READS = frozenset(
    f"planner.{name}" for name in ("list", "get", "ringing", "upcoming", "agenda", "parse")
)


class Space:
    """Reached on the first call. If that opens the store, it is held until `close`.

    The store is opened passive, so that nothing rings and nothing that fell due is used up.
    `active=True` is for cron: opening it is then one pass, and `idle` waits for that pass's work.
    `name` is a Space of the home's database, other than the one that its config names.
    """

    def __init__(
        self, home: Path, *, caller: str = "cli", active: bool = False, name: str | None = None
    ) -> None:
        self.home, self._name = home, name
        self._leader: Daemon | None = None
        self._caller, self._active = caller, active
        self._store: Store | None = None
        self._token: Json | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the store. The next call reaches the Space afresh."""
        store, self._store = self._store, None
        if store:
            store.close()

    def call(self, tool: str, input: Any = None) -> Any:
        """A tool's answer. Its refusal is a `PlannerError`."""
        given = {} if input is None else input
        if tool == "planner.add" and isinstance(given, dict):
            given = {"idempotency_key": os.urandom(16).hex()} | given
        return self._reach(
            lambda daemon: daemon.call(tool, given),
            lambda store: store.run(store.kernel.call(tool, given, caller=self._caller)),
            repeatable=tool in READS or (tool == "planner.add" and _has_key(given)),
        )

    def tools(self) -> list[Json]:
        found: list[Json] = self._reach(
            lambda daemon: daemon.ask("GET", "/v1/tools")["tools"],
            lambda store: store.kernel.tools(self._caller),
        )
        return found

    def problems(self) -> list[str]:
        found: list[str] = self._reach(_problems_of, lambda store: store.kernel.problems())
        return found

    def daemon(self) -> Daemon | None:
        """The daemon, or inside a job its parent. None if the store is now open here instead."""
        found: Daemon | None = self._reach(_confirmed, lambda _: None)
        return found

    def box_url(self) -> str | None:
        """Where the box is, if this home is paired with one."""
        try:
            link = self.call("link.status")
        except PlannerError as error:
            if error.code != "not_found":
                raise
            return None
        return link["url"] if link["paired"] else None

    def keeps_time(self) -> bool:
        """Whether anything is running to ring: a daemon that took the last call, or a box."""
        if self._store is None:
            return True
        with suppress(PlannerError):
            return bool(self._store.run(self._store.kernel.call("link.status"))["paired"])
        return False

    def own_events(self, type: str) -> list[Json]:
        """The payloads of what has happened since this process opened the store, if it did."""
        if self.daemon() or self._store is None:
            return []
        asked = {"type": type, "after": self._store.kernel.opened_at_event, "limit": 1_000_000}
        return [event["payload"] for event in self.call("events.read", asked)["events"]]

    def idle(self) -> None:
        """Wait for the jobs, sends and syncs under way in this process."""
        if self._store:
            self._store.run(self._store.kernel.idle())

    def sign_out(self) -> None:
        """Revoke the token that was made to call the daemon as an agent."""
        token, self._token = self._token, None
        if token:
            with Space(self.home, name=self._name) as person:
                person.call("tokens.revoke", {"id": token["id"]})

    def _reach(
        self,
        by_daemon: Callable[[Daemon], Any],
        by_store: Callable[["Store"], Any],
        repeatable: bool = True,
    ) -> Any:
        job_server = None if self._name else Daemon.of_job(self.home)
        attempts = None
        while self._store is None:
            daemon = job_server or self._leader or (None if self._name else Daemon.of(self.home))
            # If the store proved locked, try the daemon even though its pid looks dead: it may
            # run in another container.
            if daemon and (attempts or not daemon.has_exited):
                try:
                    return by_daemon(self._as_caller(daemon))
                except WrongToken:
                    self._token = None
                except NotReached:
                    pass
                except NoAnswer:
                    if not repeatable:
                        raise _outcome_unknown() from None
            if job_server:
                # The store would give the job the person's rights, which it may not have.
                raise PlannerError(
                    "unavailable",
                    "PLANNER_URL does not answer to PLANNER_TOKEN. If they are a job's, the job "
                    "has ended. Otherwise check both.",
                )
            from vyre_planner.surfaces.client.store import attempts_to_open, leader_of

            attempts = attempts or attempts_to_open(self.home, active=self._active, name=self._name)
            self._store = next(attempts)
            self._leader = None if self._store else leader_of(self.home, self._name)
        return by_store(self._store)

    def _as_caller(self, daemon: Daemon) -> Daemon:
        """The daemon with a token for our caller. The one in `daemon.json` is the person's."""
        if self._caller == "cli":
            return daemon
        try:
            self._token = self._token or daemon.call("tokens.create", {"caller": self._caller})
        except PlannerError as error:
            if error.code != "denied":
                raise
            return daemon  # Inside an agent's job, calls are made as that agent.
        return Daemon(daemon.url, self._token["token"], daemon.pid)


def _has_key(input: Any) -> bool:
    return isinstance(input, dict) and bool(input.get("idempotency_key"))


def _outcome_unknown() -> PlannerError:
    why = "The daemon did not answer, so this may or may not be done. Look before you try again."
    return PlannerError("unavailable", why)


def _confirmed(daemon: Daemon) -> Daemon:
    # A 404 in the planner's own format, and no 401, shows that this server knows the token.
    try:
        daemon.ask("GET", "/v1/")
    except PlannerError:
        return daemon
    raise NotReached


def _problems_of(daemon: Daemon) -> Any:
    try:
        return _confirmed(daemon).ask("GET", "/cli/problems")["problems"]
    except NotReached:
        # A host other than `planner serve` says only whether it is well.
        well = _confirmed(daemon).ask("GET", "/healthz")["ok"]
        return [] if well else ["The daemon is not well. Its log says why."]
