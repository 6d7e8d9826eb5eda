"""All that a module needs of a kernel. Public and versioned: another host implements this.

A host refuses by raising an exception with a `code` and a readable message, and treats such an
exception from a module in the same way. Times are UTC ms. `docs/hosts.md` is the guide.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar, runtime_checkable

import pluggy

if TYPE_CHECKING:
    from pydantic import BaseModel
    from starlette.routing import BaseRoute

HOST_VERSION = 1
OWNER = "owner"
"""The person whose Space it is. On a host with no members, every caller works for them."""

_PURGED_AT_ONCE = 200

hookimpl = pluggy.HookimplMarker("vyre")
hookspec = pluggy.HookspecMarker("vyre")

Json = dict[str, Any]
Input = TypeVar("Input", bound="BaseModel")


class Caller(Protocol):
    name: str
    """As the host was told it: `cli`, `mcp:agent:kit`, `module:ical`."""
    source: str
    """As an item keeps it: `cli`, `agent:kit`, `module:ical`."""
    is_person: bool
    is_agent: bool
    label: str | None
    """An agent's or module's name. None for the person and their assistant."""
    approval: str | None
    """The held act's id, while the Gate runs a call that the person has approved."""


class Timer(Protocol):
    def cancel(self) -> None: ...


class Clock(Protocol):
    def now(self) -> int: ...

    def call_at(self, at_ms: int, wake: Callable[[], Awaitable[None]]) -> Timer:
        """Await `wake` once: at `at_ms`, or sooner if the clock is seen to jump either way.

        A fake clock waits for `wake` before it moves on, so `wake` saves its writes and leaves
        slow work (a send, a job) to `Context.spawn`.
        """


class Record(Protocol):
    """A record, or a Task: its `type` is then `task`. Unset fields are absent from `data`."""

    id: str
    type: str
    version: int
    created: int
    updated: int
    deleted: int | None
    creator: str
    data: Json


class Event(Protocol):
    id: int
    type: str
    at: int
    actor: str
    writer: str | None
    """The module whose transaction this was, whoever it acted for."""
    fields: Sequence[str]
    """The fields that an update changed."""

    @property
    def payload(self) -> Json: ...


class Page(Protocol):
    @property
    def records(self) -> Sequence[Record]: ...

    @property
    def last_event(self) -> int: ...


class EventPage(Protocol):
    @property
    def events(self) -> Sequence[Event]: ...

    @property
    def last_event(self) -> int:
        """Read on from here to miss nothing and repeat nothing."""


class Transaction(Protocol):
    """Writes that are saved together or not at all. Nothing is checked until the commit.

    A `version` is the one that the record had before this transaction; any other is
    `version_conflict`. Creating and updating the type `task` request and edit a Task.
    """

    def create(
        self,
        type: str,
        data: Json,
        id: str | None = None,
        *,
        created: int | None = None,
        updated: int | None = None,
    ) -> str:
        """An import gives its own times. With `updated`, the rest of this transaction's writes
        to the record (a move, a delete) are dated then too."""

    def update(self, type: str, id: str, data: Json, version: int | None = None) -> None:
        """Merge `data` in. None clears a field."""

    def delete(self, type: str, id: str, version: int | None = None) -> None: ...

    def restore(self, type: str, id: str, version: int | None = None) -> None: ...

    def expect(self, type: str, id: str, version: int) -> None:
        """Write nothing, but fail the transaction if the record has changed."""

    def move(self, id: str, act: str, version: int | None = None) -> None:
        """Move a Task: `release`, `start`, `stall`, `complete`, `skip` or `reopen`."""

    def emit(self, type: str, payload: Json) -> None: ...

    def act_for(self, caller: Caller | None) -> None:
        """Whose rights and name the writes after this one carry. None is the module itself."""


class Gateway(Protocol):
    @property
    def last_event(self) -> int:
        """The newest event that watchers have been told of."""

    def new_id(self) -> str: ...

    def transaction(self, caller: Caller | None = None) -> Transaction: ...

    async def commit(
        self, transactions: Sequence[Any]
    ) -> Sequence[Mapping[str, Record] | Exception]:
        """Save in order, durably. Each transaction gives its records by id, or its own error."""

    async def save(self, transaction: Any) -> Mapping[str, Record]:
        """Commit one transaction, and raise its error."""

    async def get(self, ids: Sequence[str]) -> Mapping[str, Record]:
        """Those that exist and that the module may read, deleted ones included."""

    async def find(
        self,
        type: str,
        where: Json | None = None,
        *,
        order: str | None = None,
        descending: bool = False,
        after: str | tuple[int | None, int, str] | None = None,
        limit: int | None = None,
        deleted: bool = False,
    ) -> Page:
        """Records, oldest first; `after` is then an id.

        `where` maps a field (or a dotted path into a JSON field, or `id`) to a value, None, a
        list of values, or operators: `gt`, `gte`, `lt`, `lte`, `set` (true or false) and
        `contains` (text, in any case). With `order`, a time or number field, records go by that
        value (unset last), `created` and `id`, and `after` is those three.
        """

    async def count(self, type: str, where: Json | None = None) -> int: ...

    async def calendar(self, from_ms: int, to_ms: int, limit: int | None = None) -> Page:
        """The `event` records that touch the span, by start, then all with an `rrule`."""

    async def events(
        self,
        after: int,
        types: Sequence[str] = ("*",),
        *,
        limit: int = 1000,
        item: str | None = None,
        others_only: bool = False,
    ) -> EventPage:
        """A type may end in `*`. `item` is the payload's; `others_only` drops our own writes."""

    def watch(
        self,
        types: Sequence[str],
        notice: Callable[[Sequence[Event]], None],
        *,
        others_only: bool = False,
    ) -> Callable[[], None]:
        """Call `notice` after each commit, before its writers hear. Gives the way to stop."""

    def watch_writes(self, notice: Callable[[bool], None]) -> None:
        """Tell `notice` when the store stops taking anyone's writes (True), and when it mends."""


class Context(Protocol):
    """What a module is started with."""

    @property
    def clock(self) -> Clock: ...

    @property
    def gateway(self) -> Gateway | None:
        """None with the kernel off."""

    @property
    def passive(self) -> bool:
        """Nothing may ring, run, send or sync by itself."""

    @property
    def url(self) -> str | None:
        """The outside address for links, if the host has one."""

    @property
    def hooks(self) -> pluggy.HookRelay: ...

    def read_config(self, model: type[Input]) -> Input:
        """The module's own table of the config. A bad one stops the host from opening."""

    def caller(self, name: str) -> Caller: ...

    def add_tool(
        self, name: str, model: type[Input], run: Callable[[Input, Caller], Awaitable[Any]]
    ) -> None:
        """The host checks each input against `model`, whose docstring describes the tool."""

    def add_routes(self, routes: Callable[[], Sequence[BaseRoute]]) -> None:
        """Routes outside `/v1`, which do their own checks. Made only if the host serves HTTP."""

    def add_health(self, problem: Callable[[], str | None]) -> None: ...

    def on_stop(self, stop: Callable[[], Awaitable[None]]) -> None:
        """Awaited at close, after spawned work is cancelled and while the store is open."""

    def spawn(self, work: Coroutine[Any, Any, Any]) -> Awaitable[Any]:
        """Run work that ends by itself. A single pass waits for it; closing cancels it."""

    def tool_names(self) -> Sequence[str]: ...

    async def call(self, tool: str, input: Json, caller: Caller | None = None) -> Any:
        """Call a tool that the manifest needs, for `caller` or as the module itself."""

    async def hold(self, tool: str, input: Json, caller: Caller | None, why: str) -> str:
        """Leave a call at the Gate, which makes it once if the person approves. Gives its id."""

    def runs_jobs(self, caller: str) -> bool:
        """Whether `agents.job` has anything to run for this caller."""


@runtime_checkable
class AgentAccess(Protocol):
    """What a host's `Context` may also have. A module asks with `isinstance`, and does without."""

    def trust_agents(self, is_trusted: Callable[[Caller], bool]) -> None:
        """These agents and members may edit and move the Tasks that carry this module's form, in
        their own names. They may not check a Task or touch one with an outward act. An agent may
        not change a doer, and a member may name only a person as one."""

    def share_events(
        self, choose: Callable[[Caller, Sequence[Event]], Awaitable[Sequence[Event]]]
    ) -> None:
        """Open the event stream to agents and members. Each is sent those of this module's own
        events that `choose` gives for it. So is the owner, unless they ask for everyone's."""


@runtime_checkable
class EventRelay(Protocol):
    """A `Context` may have this too."""

    def relay_events(self, source: Callable[[], tuple[str, str] | None]) -> None:
        """While `source` gives a host's address and token, `/v1/link/events` is its stream."""


class Metric(NamedTuple):
    """Numbers for `/metrics`. No part of it may hold a name or anyone's words."""

    name: str
    about: str
    kind: Literal["counter", "gauge", "max", "histogram"]
    """A host adds up its Spaces' values, but of a `max`, which is a gauge, it shows the highest."""
    values: Mapping[str, float]
    """By the label's value, which is "" if there is no label. A histogram has its `sum`, and each
    bucket's own count under its upper bound, up to `+Inf`."""
    label: str = ""


@runtime_checkable
class Monitoring(Protocol):
    """A `Context` may have this too."""

    @property
    def opened_at_event(self) -> int:
        """The events after this one are the work of this opening of the Space."""

    def add_metrics(self, read: Callable[[], Sequence[Metric]]) -> None:
        """`read` is called at each scrape, so it only looks at memory."""


@runtime_checkable
class Pruning(Protocol):
    """A `Context` may have this too. Its gateway then has a `floor`: see `floor_of`."""

    def keep_log_after(self, saved_cursor: Callable[[int], Awaitable[int]]) -> None:
        """Before the log is pruned up to an event, `saved_cursor` is awaited with that event's id.
        It gives the event that the module would read on from after a crash. Later ones are kept."""

    def on_prune(self, prune: Callable[[int], Awaitable[None]]) -> None:
        """`prune` is to purge the module's history from before the time that it is given."""

    async def purge(self, records: Sequence[Record]) -> None:
        """Remove a few hundred records of the module's own types for good, with no event.
        One that has changed since it was read stays."""


@runtime_checkable
class Erasing(Protocol):
    """A `Context` may have this too."""

    def mark_erased(self, transaction: Any, item: str) -> None:
        """This transaction takes an item's words from its records. Once it is saved, the host owes
        the rest of the erasure, across a crash too."""

    def on_erase(
        self, erase: Callable[[Sequence[str]], Awaitable[Sequence[str]]], words: Sequence[str] = ()
    ) -> None:
        """`erase` is to remove the module's copies of these items' words, and may be called twice.
        It gives the ids of its records about them: an act at the Gate that names one is dropped.
        The host empties the fields `words` in those of the module's events whose `item` is one."""

    async def finish_erasing(self) -> None:
        """Returns once the words of every marked item are gone."""

    async def purge(self, records: Sequence[Record]) -> None:
        """As in `Pruning`."""


def floor_of(gateway: Gateway) -> int:
    """The last event that has been pruned. `events` refuses less with `cursor_expired`."""
    return int(getattr(gateway, "floor", 0))


async def purge_where(
    host: Pruning | Erasing,
    gateway: Gateway,
    type: str,
    choose: Callable[[Sequence[Record]], Awaitable[Sequence[Record]]],
) -> None:
    """Show `choose` all of a type's records, in pages, newest first, and purge those it gives."""
    page = (await gateway.find(type, descending=True, limit=_PURGED_AT_ONCE)).records
    while page:
        # Read first, since the record that it follows may be purged.
        following = await gateway.find(
            type, descending=True, after=page[-1].id, limit=_PURGED_AT_ONCE
        )
        await host.purge(await choose(page))
        page = following.records


async def confirm_lead(context: Context) -> None:
    """Await this just before acting on the outside world. A host with a standby waits until no
    other process can have taken over, and raises `unavailable` if one has."""
    if confirm := getattr(context, "confirm_lead", None):
        await confirm()


class Person(Protocol):
    """A member. A value that they have not set is None."""

    @property
    def name(self) -> str: ...

    @property
    def email(self) -> str | None: ...

    @property
    def phone(self) -> str | None: ...

    @property
    def timezone(self) -> str | None: ...

    @property
    def quiet(self) -> str | None: ...

    @property
    def settings(self) -> Json:
        """Their other settings, which the host keeps and does not read."""


class People(Protocol):
    """The members, without the owner. A name is the same in any case.

    The writes emit `person.added`, `.changed` and `.removed`, each with `{name}`.
    """

    def get(self, name: str) -> Person | None: ...

    def __iter__(self) -> Iterator[Person]: ...

    def __len__(self) -> int: ...

    async def add(self, name: str, fields: Json, caller: Any) -> Person: ...

    async def update(self, name: str, fields: Json, caller: Any) -> Person:
        """None clears a field. With no `caller`, it is the host's own act."""

    async def sign_out(self, name: str, caller: Any) -> None:
        """End all their tokens, with a `token.revoked` for each."""

    async def remove(self, name: str, caller: Any) -> None:
        """Sign them out, and forget them."""


# Members are optional for a host, so a module asks about them through these functions.


def people_of(context: Context) -> People | None:
    people: People | None = getattr(context, "people", None)
    return people


def open_to_members(context: Context, *tools: str) -> None:
    """Members reach no other tool of the module's. These must keep each person's data apart."""
    if open_tools := getattr(context, "open_to_members", None):
        open_tools(tools)


def person_of(caller: Caller) -> str:
    """A member's name, or `OWNER` for the owner and all who work for them."""
    return str(getattr(caller, "person", OWNER))


def is_member(caller: Caller) -> bool:
    """A member calls as `person:NAME`. Their `is_person` and `is_agent` are both false."""
    return person_of(caller) != OWNER


def token_of(caller: Caller) -> str | None:
    """The id of the stored token that it called with. `token.revoked {id}` tells of its end."""
    token: str | None = getattr(caller, "token", None)
    return token
