"""The `link` tools: pairing this machine with a box, and parting from it."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field

from vyre_planner.engine.occurrences import next_due
from vyre_planner.errors import PlannerError, bad_input, code_of, quoted
from vyre_planner.host import Caller, Json
from vyre_planner.model.item import Item
from vyre_planner.runtime.maintenance import OPEN
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.tools.forwarding import Box, Link
from vyre_planner.tools.inputs import Strict

_NAMED = 10


class Pair(Strict):
    """Pair with a box: the planner's tools then run there, and nothing rings here."""

    url: Annotated[str, Field(description="The address of the box's daemon.")]
    token: Annotated[str, Field(description="A token of the person's, made on the box.")]
    force: Annotated[bool, Field(description="Pair although it silences items here.")] = False


class Unpair(Strict):
    """Make this machine standalone again."""


class Status(Strict):
    """Whether this machine is paired, and with which box."""


class Credentials(Strict):
    """The box's address and token, for a command that follows its events."""


def _check_at_the_machine(caller: Caller) -> None:
    if caller.name not in ("cli", "local"):
        raise PlannerError("denied", f"{caller.name} may not do this. Use the command line.")


async def status(link: Link, input: Status, caller: Caller) -> Json:
    box = {"url": link.box.url} if link.box else {}
    return {"paired": link.box is not None, **box, "instance": link.instance}


async def credentials(link: Link, input: Credentials, caller: Caller) -> Json:
    _check_at_the_machine(caller)
    if link.box is None:
        raise PlannerError("not_found", "This machine is not paired. See planner pair.")
    return link.box._asdict()


async def unpair(link: Link, input: Unpair, caller: Caller) -> Json:
    _check_at_the_machine(caller)
    if link.box:
        await link.save(None)
        await link.scheduler.queue.caught_up()
    return {"paired": False}


async def pair(link: Link, input: Pair, caller: Caller) -> Json:
    _check_at_the_machine(caller)
    box = Box(_address(input.url), _token(input.token))
    await _check_token(box)
    await _check(box, link)
    silenced = [] if link.box else await _live_items(link.scheduler)
    if silenced and not input.force:
        titles = ", ".join(quoted(item.title) for item in silenced[:_NAMED])
        more = f" and {len(silenced) - _NAMED:,} more" if len(silenced) > _NAMED else ""
        raise bad_input(
            f"Pairing would silence what is set on this machine: {titles}{more}. "
            "Pair with --force; to take them along, run planner export --json before it "
            "and planner import after."
        )
    await link.save(box)
    return {"paired": True, "url": box.url, "silenced": [item.id for item in silenced]}


def _address(text: str) -> str:
    try:
        parts = urlsplit(text.strip())
        fits = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fits = False
    if not fits or "@" in parts.netloc or not text.strip().isprintable():
        shown = quoted(text.rpartition("@")[2])
        raise bad_input(f'{shown} is not a box\'s address. Try "https://box.example.org".')
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _token(text: str) -> str:
    token = text.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise bad_input("That is no token. Make one on the box with planner token create cli.")
    return token


async def _check_token(box: Box) -> None:
    if "person" in await box.call("planner.settings", {}):
        return  # A member's. The box refuses whatever this machine's agents send with it.
    try:
        # Agents' calls go with `as`, which only the person's token may send.
        await box.call("planner.settings", {"as": {"source": "mcp"}})
    except PlannerError as error:
        if error.code != "denied":
            raise
        why = "That token is an agent's. Make the person's on the box: planner token create cli"
        raise PlannerError("denied", why) from None


async def _check(box: Box, link: Link) -> None:
    try:
        there = await box.call("link.status", {})
    except PlannerError as error:
        if code_of(error) not in ("not_found", "denied"):  # An older box, or a member's token.
            raise
        return
    if there["instance"] == link.instance:
        raise bad_input(f"{box.url} is this machine's own daemon. Give the box's address.")
    if there["paired"]:
        raise bad_input(f"{box.url} is itself paired with {there['url']}. Pair with that one.")


async def _live_items(scheduler: Scheduler) -> list[Item]:
    """Those that are ringing, or are yet to."""
    await scheduler.ready()
    found = []
    for stream in OPEN:
        async for records in stream.pages(scheduler.repository.gateway):
            found += [
                item
                for item in await scheduler.repository.items_of(records)
                if item.id in scheduler.working.firings
                or next_due(item, scheduler.settings, scheduler.now()) is not None
            ]
    return found


TOOLS: dict[str, tuple[type[Strict], Callable[[Link, Any, Caller], Awaitable[Json]]]] = {
    "link.pair": (Pair, pair),
    "link.unpair": (Unpair, unpair),
    "link.status": (Status, status),
    "link.box": (Credentials, credentials),
}
