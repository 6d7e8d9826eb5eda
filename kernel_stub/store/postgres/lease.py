"""One writer for each Space: a lease on the database's clock, and an epoch that commits check.

A process has one lease, a row of `vyre_holders`, which it renews twice a second for all the
Spaces that it has claimed. Any process may delete a lease that has lapsed, which frees its Spaces.
A lease lapses after `LAPSE_S`, or after `_DEAD_S` if the session that renews it has ended, as it
does at once when its process is killed.

What keeps a Space safe is not these times but the commit, which names the holder and the epoch.
The times decide only how soon another takes over, and for how long a holder may start sends.
"""

import asyncio
import itertools
import logging
import math
import secrets
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import psycopg

from kernel_stub.errors import KernelError
from kernel_stub.store.lead import Lead
from kernel_stub.store.postgres import schema
from kernel_stub.store.postgres.pool import Pool
from kernel_stub.store.postgres.server import Connection, Server, cause_of

log = logging.getLogger(__name__)

RENEW_S = 0.5
SURE_S = 2.0
"""For this long after a renewal was sent, no other process can have taken over."""
_DEAD_S = 2.5
LAPSE_S = 10.0
_WATCH_S = 0.25

# After a restart of the database every session has ended, so each holder gets time to return.
_LAPSED = f"""(
    SELECT id FROM vyre_holders,
        extract(epoch FROM now() - greatest(renewed, pg_postmaster_start_time())) AS age
    WHERE CASE WHEN age > {LAPSE_S} THEN true
        WHEN age > {_DEAD_S} THEN pg_try_advisory_xact_lock(id) END
)"""
# A frozen holder's session could otherwise keep its Space's row locked.
END_LAPSED_SESSIONS = f"""
SELECT (SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE usename = current_user AND application_name = 'vyre ' || lapsed.id)
FROM {_LAPSED} AS lapsed
"""
# The last condition is checked again if a renewal gets to the row first.
DELETE_LAPSED = f"""
DELETE FROM vyre_holders
WHERE id = ANY(ARRAY{_LAPSED}) AND renewed < now() - interval '{_DEAD_S} s'
"""
_ENROL = "INSERT INTO vyre_holders VALUES (%(holder)s, now(), %(hub_url)s) ON CONFLICT DO NOTHING"
_RENEW = """
UPDATE vyre_holders SET renewed = now(), hub_url = %(hub_url)s WHERE id = %(holder)s RETURNING id
"""
_RELEASE = """
UPDATE vyre_spaces SET holder = NULL, daemon_url = NULL, daemon_token = NULL
WHERE name = %(name)s AND holder = %(holder)s AND epoch = %(epoch)s
"""
_LEAVE = "DELETE FROM vyre_holders WHERE id = %(holder)s"


class Claim(Lead):
    """This process's hold on one Space. Once it is lost it stays so: open the Space again."""

    def __init__(self, lease: "Lease", name: str, epoch: int) -> None:
        self.lease, self.name = lease, name
        self.fence = {"name": name, "holder": lease.holder, "epoch": epoch}
        self._loop, self._lost = asyncio.get_running_loop(), asyncio.Event()

    def lose(self, cause: str) -> KernelError:
        """From any thread."""
        if self.loss is None:
            message = f"This process no longer leads the Space {self.name}: {cause}. Try again."
            self.loss = KernelError("unavailable", message)
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._lost.set)
        return self.loss

    async def lost(self) -> None:
        await self._lost.wait()

    async def confirm(self) -> None:
        while not (self.loss or self.lease.is_sure):
            await asyncio.sleep(0.05)
        self.check()

    def check(self) -> None:
        if self.loss:  # A new one, since an exception gathers a traceback each time it is raised.
            raise KernelError(self.loss.code, self.loss.message)

    async def announce(self, url: str, token: str) -> None:
        sql = """UPDATE vyre_spaces SET daemon_url = %(url)s, daemon_token = %(token)s
            WHERE name = %(name)s AND holder = %(holder)s AND epoch = %(epoch)s"""
        with self.lease.server.errors():
            await asyncio.to_thread(
                self.lease.pool.ask, sql, self.fence | {"url": url, "token": token}
            )


class Lease:
    """A thread renews it, and the event loop watches that thread. Each answers for the other:

    the lease of a loop that hangs is left to lapse, and a renewal that hangs is broken off.
    `_unreleased` has the claims that are over here, and that the database may still show.
    """

    def __init__(self, server: Server) -> None:
        self.server, self.holder = server, secrets.randbits(62)
        self.hub_url: str | None = None
        """Where this process serves, if it takes a share of all the Spaces."""
        self.claims: dict[str, Claim] = {}
        self._epochs = itertools.count(1)
        self._unreleased: list[Claim] = []
        self._loop = asyncio.get_running_loop()
        self._stopping = threading.Event()
        self._renewer = threading.Thread(target=self._keep, name="lease", daemon=True)
        self._watched_at = self._renewed_at = time.monotonic()
        self._renewed_on_wall = time.time()

    @property
    def is_sure(self) -> bool:
        # The monotonic clock stands still while a machine sleeps.
        age = max(time.monotonic() - self._renewed_at, time.time() - self._renewed_on_wall)
        return age < SURE_S

    async def start(self) -> None:
        with self.server.errors():
            self._db = await asyncio.to_thread(self._enrol)
        self.pool = Pool(self.server, f"vyre {self.holder}")
        self._renewer.start()
        self._watch()

    async def stop(self) -> None:
        self._stopping.set()
        await asyncio.to_thread(self._renewer.join, 2)
        self._watching.cancel()
        self.pool.hang_up(math.inf)
        await asyncio.to_thread(self.pool.close)

    @asynccontextmanager
    async def claim(self, name: str) -> AsyncIterator[Claim]:
        """Made before the database is asked, so that a lapse at any time reaches it."""
        claim = self.claims[name] = Claim(self, name, next(self._epochs))
        try:
            yield claim
        finally:
            del self.claims[name]
            self._unreleased.append(claim)
            if self.is_sure and not claim.loss:
                with suppress(psycopg.Error, ValueError):
                    await asyncio.to_thread(self.pool.ask, _RELEASE, claim.fence)
                    self._unreleased.remove(claim)

    def _lose_all(self, cause: str) -> None:
        for claim in list(self.claims.values()):
            claim.lose(cause)

    def _watch(self) -> None:
        self._watched_at = now = time.monotonic()
        if now - self._renewed_at > LAPSE_S and not all(c.loss for c in self.claims.values()):
            self._lose_all(f"its lease was not renewed for {LAPSE_S:g} s")
            self.pool.hang_up(math.inf)
        self.pool.hang_up(now)
        self._watching = self._loop.call_later(_WATCH_S, self._watch)

    @property
    def _own(self) -> dict[str, object]:
        return {"holder": self.holder, "hub_url": self.hub_url}

    def _connect(self) -> Connection:
        db = self.server.connect(application_name=f"vyre {self.holder}")
        # Shared, since after a cut the database may still have our last session.
        db.execute("SELECT pg_advisory_lock_shared(%s)", [self.holder])
        return db

    def _enrol(self) -> Connection:
        db = self._connect()
        try:
            schema.prepare(self.server, db)
            self._renewed_at, self._renewed_on_wall = time.monotonic(), time.time()
            db.execute(_ENROL, self._own)
        except BaseException:
            db.close()
            raise
        return db

    def _keep(self) -> None:
        is_failing = False
        while not self._stopping.wait(RENEW_S):
            if not self._loop.is_running():  # Between a command's calls, it is not hung.
                self._watched_at = time.monotonic()
            if time.monotonic() - self._watched_at > SURE_S:
                continue
            try:
                self._renew()
                is_failing = False
            except psycopg.Error as error:
                if not is_failing:
                    shown = self.server.shown
                    log.warning("The lease in %s was not renewed (%s).", shown, cause_of(error))
                is_failing = True
        with suppress(psycopg.Error), self._db:
            self.pool.execute(self._db, _LEAVE, self._own, SURE_S)

    def _renew(self) -> None:
        if self._db.closed:
            self._db = self._connect()
        sent_at = time.monotonic(), time.time()
        if not self.pool.execute(self._db, _RENEW, self._own, SURE_S):
            self._lose_all("its lease had lapsed")
            self.pool.execute(self._db, _ENROL, self._own, SURE_S)
        self._renewed_at, self._renewed_on_wall = sent_at
        for claim in list(self._unreleased):
            self.pool.execute(self._db, _RELEASE, claim.fence, SURE_S)
            with suppress(ValueError):
                self._unreleased.remove(claim)


class _Shared:
    def __init__(self, url: str) -> None:
        self.lease, self.users = Lease(Server(url)), 0
        self.started = asyncio.ensure_future(self.lease.start())


_shared: dict[tuple[str, asyncio.AbstractEventLoop], _Shared] = {}


@asynccontextmanager
async def lease_on(url: str) -> AsyncIterator[Lease]:
    """The one lease that this event loop has on a database, for as long as anything uses it."""
    key = url, asyncio.get_running_loop()
    shared = _shared[key] = _shared.get(key) or _Shared(url)
    shared.users += 1
    try:
        await asyncio.shield(shared.started)
        yield shared.lease
    finally:
        shared.users -= 1
        if not shared.users:
            del _shared[key]
            await asyncio.wait([shared.started])
            if not shared.started.exception():
                await shared.lease.stop()
