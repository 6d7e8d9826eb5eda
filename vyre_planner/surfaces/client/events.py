"""A daemon's event stream, resumed from its cursor after every break so that nothing is lost."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import httpx

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.client.daemon import Daemon
from vyre_planner.surfaces.client.space import Json

_RETRY_S = 1
# The daemon pings every 15 s, so a longer silence is a dead connection.
_TIMEOUT = httpx.Timeout(45, connect=10)


class _CursorExpired(Exception):
    """The log has been pruned past the cursor."""


class EventStream:
    """`locate` is asked before each connection: a restarted daemon has a new port and token."""

    def __init__(
        self,
        locate: Callable[[], Daemon | None],
        tell: Callable[[str], None],
        *,
        is_box: bool = False,
    ) -> None:
        self._locate, self._tell, self._is_box = locate, tell, is_box
        self._is_lost = False
        self.stopped = threading.Event()

    def events(
        self,
        types: Sequence[str],
        after: int | None,
        read_afresh: Callable[[], int | None] = lambda: None,
    ) -> Iterator[list[Json]]:
        """Events as they come, in order, until `stopped` is set.

        If the log is pruned past the cursor, it goes on from the one that `read_afresh` gives.
        """
        while not self.stopped.is_set():
            query = {"type": ",".join(types), "after": "" if after is None else str(after)}
            try:
                with suppress(httpx.HTTPError):
                    for events in self._connected(query):
                        after = events[-1]["id"]
                        yield events
            except _CursorExpired:
                self._tell("Events were missed: the log has been pruned. Following from now.")
                after = read_afresh()
                continue
            if not self.stopped.wait(_RETRY_S):
                self._report_link(True)

    def _report_link(self, is_lost: bool) -> None:
        if is_lost != self._is_lost:
            name = "The box" if self._is_box else "The daemon"
            self._tell(
                f"{name} is out of reach. Waiting for it." if is_lost else f"{name} is back."
            )
        self._is_lost = is_lost

    def _connected(self, query: dict[str, str]) -> Iterator[list[Json]]:
        if (daemon := self._locate()) is None:
            return
        url = daemon.url + ("/v1/link/events" if self._is_box else "/v1/events/stream")
        headers = {"Authorization": f"Bearer {daemon.token}"}
        # Over plain HTTP, ignore any proxy in the environment: it could read the token.
        secure = url.startswith("https:")
        with httpx.stream(
            "GET", url, params=query, headers=headers,
            timeout=_TIMEOUT, verify=secure, trust_env=secure,
        ) as response:  # fmt: skip
            if response.status_code == 403 or (response.status_code == 401 and self._is_box):
                raise PlannerError(
                    "denied", f"{daemon.url} refuses the token. Make a new one there."
                )
            if response.status_code == httpx.codes.GONE:
                self._report_link(False)
                raise _CursorExpired
            response.raise_for_status()
            self._report_link(False)
            unfinished = b""
            # Not iter_lines, which would also break a title at Unicode's own line separators.
            for chunk in response.iter_bytes():
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                if events := [json.loads(line[5:]) for line in lines if line.startswith(b"data:")]:
                    yield events
