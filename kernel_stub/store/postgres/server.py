"""A PostgreSQL database, by its URL. What is said of it never holds the password."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import PGconn, Ping

from kernel_stub.errors import ConfigError, KernelError

Connection = psycopg.Connection[Any]

# Every statement here is an index seek. The first settings keep it so whatever the statistics
# say, since a plan that was made for a new, empty table lasts as long as its connection.
_SETTINGS = """
SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off;
SET enable_mergejoin = off; SET jit = off; SET plan_cache_mode = force_generic_plan;
SET default_transaction_isolation = 'read committed'; SET lock_timeout = '1s';
SELECT set_config('synchronous_commit', 'on', false)
WHERE current_setting('synchronous_commit') = 'off'
"""


class Server:
    def __init__(self, url: str) -> None:
        self.url = url
        given = _parts(url)
        port = f":{given['port']}" if "port" in given else ""
        self.shown = f"postgresql://{given.get('host', '')}{port}/{given.get('dbname', '')}"
        self.options: dict[str, Any] = {
            "autocommit": True,
            "client_encoding": "UTF8",
            "connect_timeout": given.get("connect_timeout", 3),
        }

    def connect(self, **options: Any) -> Connection:
        db = psycopg.connect(self.url, **self.options, **options)
        try:
            configure(db)
        except BaseException:
            db.close()
            raise
        return db

    def outage(self) -> KernelError | None:
        """Why it is down, out of reach or starting, if it is. A wrong password is no outage."""
        asked = make_conninfo(self.url, connect_timeout=self.options["connect_timeout"])
        if PGconn.ping(asked.encode()) in (Ping.NO_RESPONSE, Ping.REJECT):
            try:
                self.connect().close()
            except psycopg.Error as error:
                return self.error(error)
        return None

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self.error(error) from None

    def error(self, error: psycopg.Error) -> KernelError:
        cause = cause_of(error)
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return KernelError("busy", f"{self.shown} is locked by another program. Try again.")
        remedy = "Check that it runs, its free space, and the URL's user and password"
        if isinstance(error, psycopg.errors.InsufficientPrivilege):
            remedy = "Make the URL's user the database's owner, and the owner of any vyre_ tables"
        message = f"The database {self.shown} failed ({cause}). Nothing was changed. {remedy}."
        return KernelError("unavailable", message)


def cause_of(error: psycopg.Error) -> str:
    # An error's further lines can quote a row, and so a secret field.
    return (error.diag.message_primary or str(error)).partition("\n")[0]


def configure(db: Connection) -> None:
    db.execute(_SETTINGS)


def _parts(url: str) -> dict[str, Any]:
    try:
        parts = conninfo_to_dict(url)
    except psycopg.Error:  # Its message quotes the URL.
        parts = None
    # After an unescaped @ or / in a password, the rest of it would be taken for one of these.
    if parts is None or any("@" in str(parts.get(key)) for key in ("host", "port", "dbname")):
        raise ConfigError(
            "The database's URL cannot be read. Give postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
            ", and in the password write @ as %40, / as %2F and % as %25. "
            "Any option after a ? must be one of libpq's."
        )
    return parts
