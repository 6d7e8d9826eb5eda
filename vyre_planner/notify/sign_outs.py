"""A push subscription ends with its token, and a member's channels end with the member."""

from collections.abc import Awaitable, Callable, Sequence

from vyre_planner.host import Context, Event, Gateway
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.text import folded

_REVOKED, _REMOVED = "token.revoked", "person.removed"


class SignOuts:
    """While `_unswept` is false, no channel in the config has ended.

    It listens whether or not delivery is on, and at the start it makes up for any crash.
    """

    def __init__(
        self, context: Context, gateway: Gateway, config: Config, wake: Callable[[], None]
    ) -> None:
        self._context, self._gateway, self._config, self._wake = context, gateway, config, wake
        self._revoked: set[str] = set()
        self._removed: set[str] = set()
        """Only until the next sweep, as the name may be given to someone new."""
        self._unswept = True
        self._unwatch: Callable[[], None] | None = None

    async def start(self) -> None:
        self._unwatch = self._gateway.watch([_REVOKED, _REMOVED], self._on_events)
        if used := {c.token_id for c in self._config.channels.values() if c.token_id}:
            listed = await self._context.call("tokens.list", {}, self._context.caller("local"))
            self._revoked |= used - {token["id"] for token in listed["tokens"]}

    def stop(self) -> None:
        if self._unwatch:
            self._unwatch()

    def _on_events(self, events: Sequence[Event]) -> None:
        self._revoked |= {event.payload["id"] for event in events if event.type == _REVOKED}
        self._removed |= {folded(e.payload["name"]) for e in events if e.type == _REMOVED}
        self._unswept = True
        self._wake()

    def has_ended(self, channel: Channel) -> bool:
        if channel.member and not self._config.is_member(channel.member):
            return True
        return channel.token_id in self._revoked or folded(channel.person) in self._removed

    async def sweep(self, remove: Callable[[Channel], Awaitable[object]]) -> None:
        while self._unswept:
            ended = list(filter(self.has_ended, self._config.channels.values()))
            for channel in ended:
                await remove(channel)
            labelled = self._config.state.labelled_members
            if self._removed.intersection(labelled):
                kept = [name for name in labelled if name not in self._removed]
                await self._config.set_state({"labelled_members": kept}, None)
            elif not ended:
                self._unswept, self._removed = False, set()
