"""One run of a command: its Space, its output, and how a failure ends it."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from vyre_planner.errors import code_of
from vyre_planner.surfaces.cli import terminal
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.home import home_of
from vyre_planner.surfaces.client.space import Json, Space

if TYPE_CHECKING:
    from vyre_planner.surfaces.readable import Local


class Session:
    def __init__(self, homes: Sequence[str], json: bool) -> None:
        self.homes = list(dict.fromkeys(map(home_of, homes))) or [home_of()]
        self.home = self.homes[0]
        self.space = Space(self.home)
        self.json = json or not terminal.is_terminal(sys.stdout)
        self._json_errors, self._has_said = json, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.space.close()
        if isinstance(error, BrokenPipeError):
            # The reader has had enough. Python would complain as it flushed the pipe on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        if isinstance(error, KeyboardInterrupt):
            sys.exit(130)
        if not isinstance(error, Exception) or type(error).__module__.startswith("click."):
            return
        if code_of(error) or not sys.flags.dev_mode:
            self.complain(error)
            sys.exit(1)

    def call(self, tool: str, input: Any = None) -> Any:
        return self.space.call(tool, input)

    @cached_property
    def settings(self) -> Json:
        return dict(self.call("planner.settings"))

    @cached_property
    def local(self) -> "Local":
        """Words for times, in the zone of the settings: `session.local.when(ms)`."""
        from vyre_planner.surfaces.readable import Local

        return Local(self.settings["timezone"], clock=self.settings.get("clock"))

    def emit(self, *values: Any) -> None:
        """One JSON object a line, on a terminal too."""
        terminal.write(map(terminal.json_line, values))

    def say(self, *cells: Cell) -> None:
        """A line for a person. Left out where the output is JSON."""
        self._has_said = True
        if not self.json:
            terminal.write([" ".join(map(terminal.painted, cells))])

    def heading(self, text: str, style: str = "bold") -> None:
        if self._has_said:
            self.say()
        self.say((text, style))

    def table(self, rows: Iterable[Sequence[Cell]]) -> None:
        """Aligned lines for a person. Left out where the output is JSON."""
        if not self.json:
            terminal.write(terminal.aligned(rows))

    def answer(self, value: Any, *cells: Cell) -> None:
        """One result: `value` as JSON, or `cells` as a line."""
        if self.json:
            self.emit(value)
        self.say(*cells)

    def rows(
        self, values: Sequence[Json], cells: Callable[[Json], Sequence[Cell]], empty: str = ""
    ) -> None:
        """Many results: each as JSON, or a table of their `cells`, or the `empty` sentence."""
        if self.json:
            self.emit(*values)
        elif values:
            self.table(map(cells, values))
        elif empty:
            self.say((empty, "dim"))

    def qr(self, text: str) -> None:
        """A QR code. Left out where the output is JSON."""
        if not self.json and (sys.stdout.encoding or "").lower() == "utf-8":
            import segno

            segno.make(text, error="l", micro=False).terminal(compact=True, border=2)

    def note(self, text: str) -> None:
        """A remark beside the result, on standard error."""
        terminal.write([terminal.painted((text, "yellow"), sys.stderr)], sys.stderr)

    def complain(self, error: Exception) -> None:
        """Report a failure on standard error, and go on."""
        code = code_of(error)
        message = str(error) if code else f"{type(error).__name__}: {error}"
        failure = {"code": code or "unavailable", "message": message}
        label = terminal.painted((f"{failure['code']}:", "red"), sys.stderr)
        words = f"planner: {label} {terminal.safe(message)}"
        line = terminal.json_line({"error": failure}) if self._json_errors else words
        terminal.write([line], sys.stderr)
