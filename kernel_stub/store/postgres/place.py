"""A whole Space in a database, as a backup, a restore or a migration handles it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kernel_stub.errors import KernelError
from kernel_stub.home import make_private
from kernel_stub.store.file import fault_in, put_in_place, read_only
from kernel_stub.store.moved import ARRIVING, refusal_of_moved
from kernel_stub.store.places import name_to_keep, scratch_file
from kernel_stub.store.postgres import copying, spaces
from kernel_stub.store.postgres.server import Server


class InDatabase:
    """While it is held, a transaction has the Space's row locked, and `_row` is that row.

    A change commits, and locks the row again. Only a marked Space is changed twice, and no one
    can claim that in between.
    """

    def __init__(self, home: Path, url: str, space: str) -> None:
        self._home, self._server, self._space = home, Server(url), space
        self.name = f"{self._server.shown} ({space})"

    @contextmanager
    def held(self) -> Iterator[None]:
        make_private(self._home)
        with spaces.session(self._server) as self._db:
            self._lock()
            yield

    def _lock(self) -> None:
        self._db.execute("BEGIN")
        self._row = spaces.lock(self._db, self._space)

    @property
    def exists(self) -> bool:
        return self._row is not None

    @property
    def has_records(self) -> bool:
        return bool(self._row and self._row.last_seq)

    @property
    def mark(self) -> str | None:
        return self._row and self._row.moved_to

    def set_mark(self, mark: str | None) -> None:
        state = {None: "active", ARRIVING: "arriving"}.get(mark, "moved")
        sql = "UPDATE vyre_spaces SET state = %s, moved_to = %s WHERE name = %s"
        self._db.execute(sql, [state, mark, self._space])
        self._db.execute("COMMIT")
        if mark is not None:
            self._lock()

    def copy_to(self, file: Path) -> None:
        self._copy_as_it_is(file)
        with closing(read_only(file)) as copy:
            if fault := fault_in(copy):
                remedy = "so no copy was made. Restore a backup with --restore"
                raise KernelError("unavailable", f"{self.name} {fault}, {remedy}.")

    def _copy_as_it_is(self, file: Path) -> None:
        with spaces.session(self._server) as db, db.transaction():
            db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            sql = "SELECT id FROM vyre_spaces WHERE name = %s"
            if (found := db.execute(sql, [self._space]).fetchone()) is None:
                raise spaces.missing(self._server, self._space)
            copying.to_file(db, found[0], file)

    def check_is_current(self) -> None:
        sql = "SELECT moved_to FROM vyre_spaces WHERE name = %s AND moved_to IS NOT NULL"
        with spaces.session(self._server) as db:
            for (mark,) in db.execute(sql, [self._space]):
                raise refusal_of_moved(f"The Space in {self.name}", mark)

    def keep(self, label: str = "replaced") -> Path:
        with scratch_file(self._home, f"{label}-{self._space}") as file:
            self._copy_as_it_is(file)
            put_in_place(file, kept := name_to_keep(self._home, label))
        return kept

    def fill_from(self, file: Path, mark: str | None) -> None:
        space = self._row.id if self._row else spaces.insert(self._db, self._space)
        copying.from_file(self._db, space, file)
        self.set_mark(mark)

    def delete(self) -> Path:
        """Gives its last backup."""
        with spaces.session(self._server) as db:
            spaces.ask_to_let_go(db, self._space)
        with self.held():
            if self._row is None:
                raise spaces.missing(self._server, self._space)
            kept = self.keep(f"deleted-{self._space}")
            spaces.empty(self._db, self._row.id)
            self._db.execute("DELETE FROM vyre_spaces WHERE id = %s", [self._row.id])
            self._db.execute("COMMIT")
        return kept
