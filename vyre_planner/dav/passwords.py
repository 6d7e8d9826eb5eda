"""App passwords. Each opens CalDAV alone, for one person, and only its digest is kept."""

import hashlib
import secrets
from importlib.util import find_spec
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from vyre_planner.dav.members import Members
from vyre_planner.errors import PlannerError, bad_input, missing_extra, quoted
from vyre_planner.host import (
    OWNER,
    Caller,
    Context,
    Gateway,
    Json,
    Record,
    is_member,
    people_of,
    person_of,
)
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
    generation: int
    caller: Caller
    """The one who made the password. The app has their rights over items."""
    app: str
    last_used: int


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
    def __init__(self, context: Context, gateway: Gateway, members: Members) -> None:
        self._context, self._gateway, self._members = context, gateway, members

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
        await self._gateway.save(transaction)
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
                "last_used": record.data.get("last_used"),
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
        return {"id": record.id, "revoked": True}

    async def login(self, username: str, password: str) -> Login | None:
        person, digest = self._person_named(username.strip()), _digest_of(password.strip())
        records = (await self._of(person)).values() if person else ()
        record = next((one for one in records if one.data["digest"] == digest), None)
        if person is None or record is None:
            return None
        caller, generation = self._context.caller(record.creator), self._members.generation[person]
        last_used = record.data.get("last_used", 0)
        return Login(record.id, person, generation, caller, record.data["name"], last_used)

    async def note_use(self, login: Login) -> None:
        """To the hour, so that polling writes next to nothing."""
        now = self._context.clock.now()
        if abs(now - login.last_used) >= HOUR:
            transaction = self._gateway.transaction()
            transaction.update(_TYPE, login.id, {"last_used": now})
            # A failure here is no reason to refuse the request.
            await self._gateway.commit([transaction])

    def _person_named(self, username: str) -> str | None:
        if username.casefold() == OWNER:
            return OWNER
        people = people_of(self._context)
        member = people.get(username) if people else None
        return member.name if member else None

    def _address(self, person: str) -> Json:
        base = self._context.url
        return {"url": base and base.rstrip("/") + ROOT, "username": person}

    async def _of(self, person: str) -> dict[str, Record]:
        await self._members.clear()
        page = await self._gateway.find(_TYPE, {"person": person})
        return {record.id: record for record in page.records}


def _person_of(caller: Caller) -> str:
    if not (caller.is_person or is_member(caller)):
        raise PlannerError("denied", f"{caller.name} may not do this. It is for people.")
    return person_of(caller)


def _digest_of(password: str) -> str:
    return hashlib.sha256(password.encode()).hexdigest()
