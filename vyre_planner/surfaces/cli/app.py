"""The table of commands. A command's module is imported only when that command is needed."""

from importlib import import_module

import click

from vyre_planner.surfaces.cli.command import Group
from vyre_planner.surfaces.cli.session import Session

COMMANDS = {
    "Add": {"add": "add alarm timer remind todo note event later"},
    "Look": {
        "items": "list parse",
        "show": "show",
        "lists": "lists",
        "agenda": "agenda upcoming ringing",
        "watch": "watch",
    },
    "Answer and change": {
        "answers": "done skip snooze dismiss",
        "edit": "edit postpone delete restore reopen",
    },
    "Run": {
        "serve": "serve",
        "service": "service",
        "admin": "status settings",
        "backup": "backup",
        "spaces": "spaces migrate",
        "people": "people",
        "auth": "token gate",
    },
    "Connect": {
        "notify": "notify",
        "calendar": "calendar",
        "transfer": "import export",
        "pair": "pair",
        "programs": "mcp call completion",
    },
    "From cron": {
        "cron": "due deliver escalate redrive audit",
        "answers": "ack",
    },
}
"""For each heading of the help, the modules and the commands that they hold."""

_MODULE_OF = {
    name: module
    for modules in COMMANDS.values()
    for module, names in modules.items()
    for name in names.split()
}


class Root(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.lower()
        if name not in _MODULE_OF:
            return None
        found = vars(import_module(f"{__package__}.commands.{_MODULE_OF[name]}")).values()
        return next(one for one in found if isinstance(one, click.Command) and one.name == name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0].lower() not in _MODULE_OF and not ctx.resilient_parsing:
            from difflib import get_close_matches

            near = get_close_matches(args[0].lower()[:40], _MODULE_OF, n=1)
            way_out = f"Did you mean {near[0]!r}?" if near else "To add words, start with 'add'."
            ctx.fail(f"{args[0][:40]!r} is no command. {way_out}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, modules in COMMANDS.items():
            commands = {
                name: self.get_command(ctx, name) for name in " ".join(modules.values()).split()
            }
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (f"{n:10}", command.get_short_help_str(64))
                        for n, command in commands.items()
                        if command
                    ]
                )


@click.group(
    "planner",
    cls=Root,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    examples=[
        "planner add remind me to call the printer at 6",
        "planner serve        # keeps time, prints each ring, serves the page and the API",
        "planner              # what is ringing, then today",
        "planner snooze 10m   # with no id: the one thing that is ringing",
    ],
)
@click.version_option(package_name="vyre-planner")
def planner(session: Session) -> None:
    """Alarms, timers, reminders, todos, notes and a calendar that never drop a ring.

    With no command: what is ringing, then today.
    """
    from vyre_planner.surfaces.cli.commands.agenda import show_today

    show_today(session)
