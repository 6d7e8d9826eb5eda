"""How a command is written.

    @command("ringing", examples=["planner ringing"])
    @click.option("--kind", help="Only this kind.")
    def ringing(session: Session, kind: str | None) -> None:
        '''Show what is ringing.'''
        rings = session.call("planner.ringing")
        session.rows(rings, lambda ring: [(ring["kind"], "red"), ring["title"]], "All is quiet.")

    @group("gate", examples=["planner gate approve k3f9"])
    def gate(session: Session) -> None:
        '''Show what the Gate holds.'''  # The body runs when no second word is given.

    @gate.command("approve", examples=[...])
    def approve(session: Session) -> None: ...

- `app.COMMANDS` names each command's file in `commands/`, which is imported only when that command
  is run. `--help` imports them all, so keep heavy imports inside functions.
- Commands are plain functions, never async. Each gets `--home` and `--json`, as do the groups above
  it. `homes=True` allows several `--home`, in `session.homes`.
- `session.call` goes through the daemon. With none, it opens the store without ringing anything,
  and holds it until the command ends or `session.space.close()`. For one pass from cron:
  `with Space(home, active=True) as space: space.call(...); space.idle()`.
- Print only through `Session`, which chooses between JSON and words and makes users' text safe.
- A `PlannerError` ends the command with status 1 and a `click.UsageError` with 2. To report a
  failure and go on, use `session.complain(error)`, and `sys.exit(1)` at the end. With
  `PYTHONDEVMODE=1`, an unexpected exception keeps its traceback.
- `params.py` has the shared flags, `ids.py` turns a prefix into an id, and `format.py` words items.
"""

from collections.abc import Callable, Sequence
from typing import Any

import click

from vyre_planner.surfaces.cli.session import Session

_HOMES, _JSON = "planner.homes", "planner.json"


def _keep_homes(context: click.Context, _: click.Parameter, homes: Sequence[str]) -> None:
    if not all(home.strip() for home in homes):
        raise click.BadParameter("it is empty. Name a folder.")
    context.meta.setdefault(_HOMES, []).extend(homes)


def _keep_json(context: click.Context, _: click.Parameter, json: bool) -> None:
    context.meta[_JSON] = json or context.meta.get(_JSON, False)


def _shared_options() -> list[click.Option]:
    home = click.Option(
        ["--home"], multiple=True, type=click.Path(), metavar="FOLDER", expose_value=False,
        callback=_keep_homes, help="The Space's folder. Default: PLANNER_HOME, or the data folder.",
    )  # fmt: skip
    json = click.Option(
        ["--json"], is_flag=True, expose_value=False, callback=_keep_json,
        help="One JSON object a line, as when piped.",
    )  # fmt: skip
    return [home, json]


def session_of(context: click.Context) -> Session:
    return Session(context.meta.get(_HOMES, ()), context.meta.get(_JSON, False))


def asked_for_json() -> bool:
    """Whether `--json` was typed, for a command whose piped output is something else."""
    return bool(click.get_current_context().meta.get(_JSON))


class Command(click.Command):
    def __init__(
        self, *args: Any, examples: Sequence[str] = (), homes: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.params += _shared_options()
        self.examples, self._homes = examples, homes
        self._body, self.callback = self.callback, self._start

    def _start(self, **arguments: Any) -> None:
        context = click.get_current_context()
        if self._body and context.invoked_subcommand is None:
            with session_of(context) as session:
                if len(session.homes) > 1 and not self._homes:
                    raise click.UsageError(f"{context.command_path} takes one --home.")
                self._body(session, **arguments)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.examples:
            with formatter.section("Examples"):
                formatter.write("".join(f"  {example}\n" for example in self.examples))


class Group(Command, click.Group):
    command_class = Command
    group_class = type

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, invoke_without_command=True, **kwargs)


def command(name: str, **settings: Any) -> Callable[[Callable[..., None]], Command]:
    return click.command(name, cls=Command, **settings)


def group(name: str, **settings: Any) -> Callable[[Callable[..., None]], Group]:
    return click.group(name, cls=Group, **settings)
