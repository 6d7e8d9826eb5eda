"""App passwords. Each opens CalDAV alone, for one person, and only its digest is kept."""

import asyncio
import hashlib
import secrets
from importlib.util import find_spec
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from vyre_planner.errors import PlannerError, bad_input, missing_extra, quoted
from vyre_planner.host import Caller, Context, Gateway, Json, Record
from vyre_planner.when.wall import HOUR

ROOT = "/dav/"
MAX_PASSWORDS = 50

_TYPE = "dav_password"
# Twenty of these letters are 90 bits, and are typed on a phone with no change of keyboard.
_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_LONGEST_NAME = 80


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Create(Input):
    """Make a password with which one app reads and writes your todos and calendar by CalDAV.
    It is shown once."""

    name: str = Field(description='What it is for, such as "phone".')


class List(Input):
    """List your CalDAV app passwords, without the passwords themselves."""


class Revoke(Input):
    """End a CalDAV app password at once."""

    id: str


class Login(NamedTuple):
    id: str
    person: str
    caller: Caller
    """The one who made the password. The app has their rights over items."""
    app: str


def check_installed() -> None:
    if not find_spec("icalendar"):
        raise missing_extra("calendars", "Serving CalDAV")


async def check_unpaired(context: Context) -> None:
    """A paired machine's log does not tell when the box's items change."""
    link = await context.call("link.status", {})
    if link["paired"]:
        message = f"This machine is paired. Set up CalDAV on the box: {link['url']}"
        raise PlannerError("unavailable", message)


class Passwords:
    def __init__(self, context: Context, gateway: Gateway) -> None:
        self._context, self._gateway = context, gateway
        self._lock = asyncio.Lock()
        self._by_digest: dict[str, Record] | None = None
        self._last_used: dict[str, int] = {}

    async def create(self, given: Create, caller: Caller) -> Json:
        person, name = _person_of(caller), given.name.strip()
        check_installed()
        await check_unpaired(self._context)
        if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
            raise bad_input(
                f'{quoted(given.name)} cannot name a password. Give a short name, such as "phone".'
            )
        if len(await self._of(person)) >= MAX_PASSWORDS:
            raise bad_input(f"You have {MAX_PASSWORDS} app passwords, the limit. Revoke one first.")
        password = "-".join("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(4))
        transaction, digest = self._gateway.transaction(caller), _digest_of(password)
        id = transaction.create(_TYPE, {"person": person, "name": name, "digest": digest})
        (await self._all())[digest] = (await self._gateway.save(transaction))[id]
        answer = {"id": id, "name": name, **self._address(person), "password": password}
        if answer["url"] is None:
            answer["warning"] = (
                f"The planner has no address yet. Apps need the server's, followed by {ROOT}. "
                "Set it with: planner serve --url https://NAME"
            )
        return answer

    async def list(self, _: List, caller: Caller) -> Json:
        person = _person_of(caller)
        rows = [
            {
                "id": record.id,
                "name": record.data["name"],
                "username": person,
                "created": record.created,
                "last_used": self._last_used.get(record.id, record.data.get("last_used")),
            }
            for record in (await self._of(person)).values()
        ]
        return {"passwords": rows, **self._address(person)}

    async def revoke(self, given: Revoke, caller: Caller) -> Json:
        record = (await self._of(_person_of(caller))).get(given.id.strip().lower())
        if record is None:
            message = f"You have no app password {quoted(given.id)}. See dav.password.list for ids."
            raise PlannerError("not_found", message)
        transaction = self._gateway.transaction(caller)
        transaction.delete(_TYPE, record.id)
        await self._gateway.save(transaction)
        (await self._all()).pop(record.data["digest"], None)
        return {"id": record.id, "revoked": True}

    async def login(self, username: str, password: str) -> Login | None:
        record = (await self._all()).get(_digest_of(password.strip()))
        if record is None or record.data["person"].casefold() != username.strip().casefold():
            return None
        caller = self._context.caller(record.creator)
        return Login(record.id, record.data["person"], caller, record.data["name"])

    async def note_use(self, login: Login) -> None:
        """To the hour, so that polling writes next to nothing."""
        now = self._context.clock.now()
        if abs(now - self._last_used.get(login.id, 0)) >= HOUR:
            self._last_used[login.id] = now
            transaction = self._gateway.transaction()
            transaction.update(_TYPE, login.id, {"last_used": now})
            # Its failure is ignored: a store that takes no writes can still be read.
            await self._gateway.commit([transaction])

    def _address(self, person: str) -> Json:
        base = self._context.url
        return {"url": base and base.rstrip("/") + ROOT, "username": person}

    async def _of(self, person: str) -> dict[str, Record]:
        records = (await self._all()).values()
        return {record.id: record for record in records if record.data["person"] == person}

    async def _all(self) -> dict[str, Record]:
        async with self._lock:
            if self._by_digest is None:
                page = await self._gateway.find(_TYPE)
                self._by_digest = {record.data["digest"]: record for record in page.records}
            return self._by_digest


def _person_of(caller: Caller) -> str:
    if not caller.is_person:
        raise PlannerError("denied", f"{caller.name} may not do this. It is the person's.")
    return "owner"


def _digest_of(password: str) -> str:
    return hashlib.sha256(password.encode()).hexdigest()
