"""The connector's tools: who may call each, and the shape of its answer."""

import asyncio

from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Caller, Context, Gateway, Json, Metric, Monitoring
from vyre_planner.ical import inputs
from vyre_planner.ical.accounts import Accounts
from vyre_planner.ical.event_records import Counts
from vyre_planner.ical.exporting import Exporter
from vyre_planner.ical.invites import Invites, read_email
from vyre_planner.ical.schedule import Schedule
from vyre_planner.ical.sources.address import is_path, read_address
from vyre_planner.ical.sources.fetch import find_source
from vyre_planner.ical.sync import Syncer
from vyre_planner.ical.uploads import Uploads

_AT_THE_MACHINE = ("cli", "local")
_LONGEST_NAME = 80


class Connector:
    def __init__(self, context: Context, gateway: Gateway) -> None:
        self._context, self._gateway = context, gateway
        self._accounts = Accounts(gateway)
        self._syncer = Syncer(context, gateway, self._accounts)
        self._schedule = Schedule(context, self._accounts, self._syncer)
        self._invites = Invites(context, self._accounts, self._syncer)
        self._uploads = Uploads(context, gateway)
        self._exporter = Exporter(context, gateway)

    async def start(self) -> None:
        await self._accounts.load()
        self._context.add_routes(self._exporter.routes)
        self._context.on_stop(self._stop)
        self._gateway.watch(["planner.schedule"], self._schedule.notice)
        if isinstance(self._context, Monitoring):
            self._context.add_metrics(self._metrics)
        self._schedule.catch_up()

    def _metrics(self) -> list[Metric]:
        now_ms = self._context.clock.now()
        synced = (account.synced.done_ms for account in self._accounts.all())
        age_s = max(now_ms - min(filter(None, synced), default=now_ms), 0) / 1000
        about = "Since the last good sync of the stalest connected calendar. 0 if there is none."
        return [Metric("planner_sync_age_seconds", about, "max", {"": age_s})]

    async def _stop(self) -> None:
        self._schedule.stop()
        await self._syncer.flush()

    async def connect(self, given: inputs.Connect, caller: Caller) -> Json:
        _check_person(caller)
        name, address = _name(given.name), read_address(given.url, given.username, given.password)
        if address.is_file and caller.name not in _AT_THE_MACHINE:
            raise PlannerError(
                "denied", f"{caller.name} may not connect a file. Use the command line."
            )
        email = read_email(given.email) if given.email else None
        try:
            source = await find_source(address)
            source = replace(source, encoding=given.encoding, email=email, alarms=given.alarms)
            account = await self._syncer.connect(name, source, given.ring)
        finally:
            self._schedule.catch_up()
        return account.view()

    async def accounts(self, _: inputs.Accounts, caller: Caller) -> Json:
        return {"accounts": [account.view() for account in self._accounts.all()]}

    async def disconnect(self, given: inputs.Disconnect, caller: Caller) -> Json:
        _check_person(caller)
        removed = await self._syncer.disconnect(given.name)
        self._schedule.catch_up()
        return await self.accounts(inputs.Accounts(), caller) | {"removed": removed}

    async def sync(self, given: inputs.Sync, caller: Caller) -> Json:
        every = self._accounts.all()
        accounts = every if given.account is None else [self._accounts.named(given.account)]
        counts = await asyncio.gather(*map(self._syncer.sync, accounts))
        errors = [error for account in accounts for error in account.errors]
        return {
            "synced_at": self._context.clock.now(),
            "accounts": len(accounts),
            **{name: sum(getattr(c, name) for c in counts) for name in Counts.__struct_fields__},
        } | ({"errors": errors} if errors else {})

    async def create(self, given: inputs.Create, caller: Caller) -> Json:
        return await self._invites.create(given, caller)

    async def import_(self, given: inputs.Import, caller: Caller) -> Json:
        _check_person(caller)
        return await self._uploads.import_text(given.text, caller)

    async def import_file(self, given: inputs.ImportFile, caller: Caller) -> Json:
        _check_person(caller)
        return await self._uploads.import_file(given, caller)

    async def export(self, given: inputs.Export, caller: Caller) -> Json:
        _check_person(caller)
        if given.paged or given.after:
            text, cursor = await self._exporter.part(caller, given.after)
            return {"text": text} | ({"next": cursor} if cursor else {})
        return {"text": "".join([text async for text in self._exporter.parts(caller)])}

    async def feed(self, given: inputs.Feed, caller: Caller) -> Json:
        _check_person(caller)
        if given.revoke:
            return {"revoked": await self._exporter.revoke()}
        path, base = await self._exporter.path(caller), self._context.url
        return {"path": path, "url": base and base.rstrip("/") + path}


def _check_person(caller: Caller) -> None:
    if not caller.is_person:
        raise PlannerError("denied", f"{caller.name} may not do this. It is the person's.")


def _name(text: str) -> str:
    name = text.strip()
    if not is_path(name):
        # Not quoted, since a private address is a secret.
        raise bad_input('The name is an address. Give a name, such as "work", and then the url.')
    # The agenda gives an account's name as an entry's source, where "planner" is taken.
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()) or name.lower() == "planner":
        raise bad_input(
            f'{quoted(text)} cannot name an account. Give a short name, such as "work".'
        )
    return name
