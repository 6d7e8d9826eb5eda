"""`planner service`: a unit that keeps the daemon running."""

import os
import sys
from pathlib import Path

import click

from vyre_planner.errors import bad_input, quoted
from vyre_planner.surfaces.cli import terminal
from vyre_planner.surfaces.cli.command import asked_for_json, command
from vyre_planner.surfaces.cli.commands.serve import serve_flags
from vyre_planner.surfaces.cli.program import program
from vyre_planner.surfaces.cli.session import Session

_SYSTEMD = """\
[Unit]
Description=Vyre Planner

[Service]
ExecStart={command}
Environment={path}
WatchdogSec=120
TimeoutStopSec=15
Restart=always
RestartSec=2

[Install]
WantedBy=default.target"""

_INSTALL = {
    "systemd": (
        "~/.config/systemd/user/vyre-planner.service",
        "systemctl --user enable --now vyre-planner && loginctl enable-linger",
    ),
    "launchd": (
        "~/Library/LaunchAgents/vyre-planner.plist",
        "launchctl bootstrap gui/$UID ~/Library/LaunchAgents/vyre-planner.plist",
    ),
}


def _systemd_word(word: str) -> str:
    escaped = word.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"}))
    return f'"{escaped}"' if set(word) & set(" \\\"';") else escaped


def _search_path() -> str:
    """A supervisor's own PATH lacks the programs that jobs and command channels name."""
    folders = [str(program().parent), *os.get_exec_path()]
    return os.pathsep.join(dict.fromkeys(one for one in folders if os.path.isabs(one)))


def _check_needs_no_variable(home: Path) -> None:
    """A unit that lacked one would serve another Space, and one that held it, a password."""
    for variable, key in (("PLANNER_DATABASE", "database"), ("PLANNER_SPACE", "space")):
        if os.environ.get(variable):
            remedy = f"Put it in {home / 'config.toml'} as kernel.{key}, and unset it"
            raise bad_input(f"A unit would not see {variable}. {remedy}.")


def _launchd(command: list[str], home: Path) -> str:
    import plistlib

    unit = {"Label": "vyre-planner", "ProgramArguments": command, "RunAtLoad": True}
    unit |= {"KeepAlive": True, "StandardErrorPath": str(home / "serve.log")}
    unit["EnvironmentVariables"] = {"PATH": _search_path()}
    return plistlib.dumps(unit).decode().rstrip()


@command(
    "service",
    examples=[
        "planner service > ~/.config/systemd/user/vyre-planner.service",
        "planner service launchd > ~/Library/LaunchAgents/vyre-planner.plist",
    ],
)
@click.argument("system", type=click.Choice(list(_INSTALL), case_sensitive=False), required=False)
@serve_flags
def service(session: Session, system: str | None, all_spaces: bool, **flags: object) -> None:
    """Print a systemd or launchd unit for planner serve."""
    _check_needs_no_variable(session.home)
    system = system or ("launchd" if sys.platform == "darwin" else "systemd")
    command = [str(program()), "serve", "--home", str(session.home)]
    command += ["--all-spaces"] if all_spaces else []
    for name, value in flags.items():
        command += [] if value is None else [f"--{name.replace('_', '-')}", str(value)]
    if odd := next((word for word in (*command, _search_path()) if not word.isprintable()), None):
        raise bad_input(f"{quoted(odd)} has a control character, which a unit cannot hold.")
    if system == "launchd":
        unit = _launchd(command, session.home)
    else:
        # Only ExecStart expands a dollar sign.
        variable = _systemd_word(f"PATH={_search_path()}").replace("$$", "$")
        unit = _SYSTEMD.format(command=" ".join(map(_systemd_word, command)), path=variable)
    path, start = _INSTALL[system]
    if asked_for_json():
        session.emit({"system": system, "path": path, "unit": unit})
    else:
        terminal.write([unit])
    session.note(f"Save it as {path}, then run: {start}")
