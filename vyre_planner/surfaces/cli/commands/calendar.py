"""The commands for connected calendars."""

import sys
from pathlib import Path

import click

from vyre_planner.errors import PlannerError
from vyre_planner.ical.sources.address import is_path
from vyre_planner.surfaces.cli.command import group
from vyre_planner.surfaces.cli.ids import one_of, short
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.space import Json

_PASSWORD = "PLANNER_CALENDAR_PASSWORD"


@group(
    "calendar",
    examples=[
        "planner calendar connect work https://example.org/private/basic.ics",
        "planner calendar sync",
    ],
)
def calendar(session: Session) -> None:
    """Connect Google, Outlook, iCloud and Nextcloud calendars."""
    _show_accounts(session)


@calendar.command(
    "connect",
    examples=[
        "planner calendar connect work https://example.org/private/basic.ics",
        "planner calendar connect home https://cloud.example.org --username nurse",
        "planner calendar connect holidays holidays.ics --no-ring",
    ],
)
@click.argument("name")
@click.argument("url")
@click.option("--username", "-u", help="For a CalDAV server.")
@click.option("--password", envvar=_PASSWORD, help=f"Default: {_PASSWORD}, or it is asked for.")
@click.option("--ring/--no-ring", default=True, help="--no-ring shows it in the agenda only.")
@click.option("--alarms", is_flag=True, help="Ring at each event's own alarms, if it has any.")
@click.option("--email", help="Your address. A meeting that you declined does not ring.")
@click.option("--encoding", help="Of a calendar that is not UTF-8, such as latin-1.")
def connect(
    session: Session,
    name: str,
    url: str,
    username: str | None,
    password: str | None,
    ring: bool,
    **options: str | bool | None,
) -> None:
    """Connect a file, an https or webcal address, or a CalDAV server.

    A name that is in use gets the new address and password.
    """
    if username and password is None:
        password = _asked_password()
    if is_path(url):
        url = str(Path(url.strip()).expanduser().absolute())  # The daemon is in another folder.
    # Send the password only with a username: one in the environment may be for another server.
    login = {"username": username, "password": password} if username else {}
    given = {option: value for option, value in options.items() if value}
    account = session.call("ical.connect", {"name": name, "url": url, "ring": ring} | login | given)
    session.answer(account, ("Connected", "green"), f"{account['name']}: {_events(account)}.")
    _warn(session, account)


@calendar.command("list", examples=["planner calendar list"])
def list_(session: Session) -> None:
    """Show the connected calendars."""
    _show_accounts(session)


@calendar.command("disconnect", examples=["planner calendar disconnect work"])
@click.argument("name")
def disconnect(session: Session, name: str) -> None:
    """Disconnect a calendar and remove its events."""
    answer = session.call("ical.disconnect", {"name": name})
    session.answer(answer, f"Disconnected {name}: {answer['removed']:,} removed.")


@calendar.command("sync", examples=["planner calendar sync", "planner calendar sync work"])
@click.argument("name", required=False)
def sync(session: Session, name: str | None) -> None:
    """Sync now: one calendar, or all. The daemon does so every 15 minutes."""
    tool = "ical.calendar.sync" if name else "planner.calendar.sync"
    answer = session.call(tool, {"account": name} if name else {})
    counts = ", ".join(f"{answer[what]:,} {what}" for what in ("added", "changed", "removed"))
    session.answer(answer, f"{_events(answer)}: {counts}.")
    for error in answer.get("errors", ()):
        session.complain(PlannerError("unavailable", f"{error['account']}: {error['error']}"))
    if answer.get("errors"):
        sys.exit(1)


@calendar.command(
    "create",
    examples=[
        'planner calendar create Handover --account home --start "friday 9am"',
        "planner calendar create Review --account home --start 2027-03-01T14:00 "
        "--attendee nurse@example.org",
    ],
)
@click.argument("title", nargs=-1, required=True)
@click.option("--account", help="A CalDAV calendar. With none, the event is the planner's own.")
@click.option("--start", "--at", required=True, help="ISO 8601, or words.")
@click.option("--end", help="Default: an hour after the start.")
@click.option("--where", help="The place.")
@click.option("--tz", help="The zone of the start and end.")
@click.option("--attendee", "attendees", multiple=True, help="An email address to invite.")
def create(
    session: Session, title: tuple[str, ...], attendees: tuple[str, ...], **fields: str
) -> None:
    """Create an event. An invite waits at the Gate until you approve it."""
    given = {"title": " ".join(title), "attendees": list(attendees), **fields}
    answer = session.call(
        "planner.calendar.create", {k: value for k, value in given.items() if value}
    )
    if held := answer.get("held"):
        session.answer(answer, ("Held.", "yellow"), f"To send it: planner gate approve {held}")
    else:
        session.answer(answer, ("Created", "green"), " ".join(title))


@calendar.command("feed", examples=["planner calendar feed", "planner calendar feed --revoke"])
@click.option("--revoke", is_flag=True, help="End the address. The next one will differ.")
def feed(session: Session, revoke: bool) -> None:
    """Show the secret address at which other programs can subscribe to the planner."""
    answer = session.call("ical.feed", {"revoke": revoke})
    if revoke:
        session.answer(answer, "The feed is revoked." if answer["revoked"] else "There is no feed.")
        return
    session.answer(answer, answer["url"] or answer["path"])
    if session.space.daemon() is None:
        session.note("The feed is served only while `planner serve` runs.")


@calendar.command(
    "password",
    examples=[
        "planner calendar password phone",
        "planner calendar password --list",
        "planner calendar password --revoke k3f9",
    ],
)
@click.argument("name", nargs=-1)
@click.option("--list", "listing", is_flag=True, help="Show the passwords that you have made.")
@click.option("--revoke", metavar="ID", help="End one.")
def password_(session: Session, name: tuple[str, ...], listing: bool, revoke: str | None) -> None:
    """Make a password with which a phone's own apps sync with the planner, by CalDAV."""
    if [bool(name), listing, revoke is not None].count(True) > 1:
        raise click.UsageError("Give a name, --list or --revoke, and only one of them.")
    if listing:
        _show_passwords(session)
    elif revoke is not None:
        known = [one["id"] for one in session.call("dav.password.list")["passwords"]]
        id = one_of(revoke, known, "app password", "planner calendar password --list")
        answer = session.call("dav.password.revoke", {"id": id})
        session.answer(answer, ("Revoked", "bold"), short(id))
    else:
        made = session.call("dav.password.create", {"name": " ".join(name) or "phone"})
        session.answer(made, "Add a CalDAV account with these. The password is shown only once.")
        labels = {"url": "Server", "username": "User name", "password": "Password"}
        session.table([(label, "dim"), made[key]] for key, label in labels.items() if made[key])
        if made.get("warning"):
            session.note(made["warning"])


def _show_passwords(session: Session) -> None:
    def cells(password: Json) -> list[Cell]:
        used = password["last_used"]
        last_use = f"used {session.local.when(used)}" if used else "never used"
        return [(short(password["id"]), "dim"), (password["name"], "bold"), (last_use, "dim")]

    passwords = session.call("dav.password.list")["passwords"]
    session.rows(passwords, cells, "No app passwords. Make one with: planner calendar password")


def _asked_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _show_accounts(session: Session) -> None:
    def cells(account: Json) -> list[Cell]:
        synced = account["synced_at"]
        return [
            (account["name"], "bold"),
            account["kind"],
            _events(account),
            "" if account["ring"] else "agenda only",
            (f"synced {session.local.when(synced)}" if synced else "", "dim"),
        ]

    accounts = session.call("ical.accounts")["accounts"]
    session.rows(accounts, cells, "No calendars. Add one with: planner calendar connect NAME URL")
    for account in accounts:
        _warn(session, account)


def _warn(session: Session, account: Json) -> None:
    for error in account.get("errors", ()):
        session.note(f"{error['account']}: {error['error']}")


def _events(counted: Json) -> str:
    return f"{counted['events']:,} event{'s' * (counted['events'] != 1)}"
