"""How a verb is written.

    @verb("ringing", examples=["planner ringing"])
    @click.option("--kind", help="Only this kind.")
    def ringing(run: Run, kind: str | None) -> None:
        '''Show what is ringing.'''
        rings = run.call("planner.ringing")
        run.rows(rings, lambda ring: [(ring["kind"], "red"), ring["title"]], "All is quiet.")

    @group("gate", examples=["planner gate approve k3f9"])
    def gate(run: Run) -> None:
        '''Show what the Gate holds.'''  # The body runs when no second word is given.

    @gate.command("approve", examples=[...])
    def approve(run: Run) -> None: ...

- `root.VERBS` names each verb's module, which is imported only when it is needed. `--help` imports
  them all, so keep heavy imports inside functions.
- Verbs are plain functions, and never async. `--home` and `--json` are added to each, and to the
  groups above it. `homes=True` allows several `--home`, in `run.homes`.
- `run.call` goes through the daemon, or else the store, passive, which stays held until the verb
  ends or `run.space.close()`. For one pass from cron:
  `with Space(home, active=True) as space: space.call(...); space.idle()`.
- Print only through `Run`, which chooses between JSON and words and makes users' text safe.
- A `PlannerError` ends the verb with status 1 and a `click.UsageError` with 2. To report a failure
  and go on, use `run.complain(error)`, and `sys.exit(1)` at the end. With `PYTHONDEVMODE=1`, an
  unexpected exception keeps its traceback.
- `ids.py` turns a prefix into an id.
"""

from collections.abc import Callable, Sequence
from typing import Any

import click

from vyre_planner.surfaces.cli.run import Run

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


def run_of(context: click.Context) -> Run:
    return Run(context.meta.get(_HOMES, ()), context.meta.get(_JSON, False))


def asked_for_json() -> bool:
    """Whether `--json` was typed, for a verb whose piped output is something else."""
    return bool(click.get_current_context().meta.get(_JSON))


class Verb(click.Command):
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
            with run_of(context) as run:
                if len(run.homes) > 1 and not self._homes:
                    raise click.UsageError(f"{context.command_path} takes one --home.")
                self._body(run, **arguments)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.examples:
            with formatter.section("Examples"):
                formatter.write("".join(f"  {example}\n" for example in self.examples))


class Verbs(Verb, click.Group):
    command_class = Verb
    group_class = type

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, invoke_without_command=True, **kwargs)


def verb(name: str, **settings: Any) -> Callable[[Callable[..., None]], Verb]:
    return click.command(name, cls=Verb, **settings)


def group(name: str, **settings: Any) -> Callable[[Callable[..., None]], Verbs]:
    return click.group(name, cls=Verbs, **settings)
