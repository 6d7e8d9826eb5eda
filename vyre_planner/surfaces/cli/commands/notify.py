"""`planner notify`: channels, roles, settings and deliveries."""

import json
import secrets
import sys
from collections.abc import Sequence
from typing import Any

import click

from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.cli import ids
from vyre_planner.surfaces.cli.command import group
from vyre_planner.surfaces.cli.commands.cron import address, failed_id, full_path, styled
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.space import Json

_PUBLIC_NTFY = "https://ntfy.sh"
_STATES = ("pending", "delivered", "failed", "skipped", "expired")
_NOT_LISTED = ("name", "type", "person", "enabled", "shared", "subscribe")
_WAKING = (
    "Three settings decide whether a ring wakes anyone:",
    '  On Android, turn on "Instant delivery" for the subscription, or rings can come late.',
    '  On Android, turn on "Keep alerting for highest priority", or an alarm sounds only once.',
    "  For an iPhone, your own ntfy server needs upstream-base-url, or rings can take hours.",
)
_SWITCHES = ("enabled", "label", "idempotent", "approved", "shared")
_NUMBERS = (
    "port",
    "max_attempts",
    "backoff_base_ms",
    "backoff_max_ms",
    "budget",
    "concurrency",
    "timeout_ms",
)


@group("notify", examples=["planner notify setup", "planner notify deliveries --state failed"])
def notify(session: Session) -> None:
    """Send rings to phones, mail and other programs."""
    _show_channels(session)


@notify.command(
    "setup",
    examples=["planner notify setup", "planner notify setup --server https://ntfy.example.org"],
)
@click.option(
    "--server", metavar="URL", help=f"An ntfy server. Default: the one in use, or {_PUBLIC_NTFY}"
)
@click.option("--token", help="An access token, if the server asks for one.")
@click.option("--name", help="The channel's name. Default: phone, or else PERSON-phone.")
@click.option("--person", help="Whose phone it is. Default: your own.")
@click.option("--label", is_flag=True, help="Show titles, which the server then sees too.")
def setup(
    session: Session,
    server: str | None,
    token: str | None,
    name: str | None,
    person: str | None,
    label: bool,
) -> None:
    """Ring a phone: turn delivery on, make an ntfy topic and send a test."""
    known = {c["name"].casefold(): c for c in session.call("notify.channel.list")["channels"]}
    is_owner = _settings(session) is not None
    name = name or (_usual_name(known, person or "owner") if is_owner else "phone")
    given = {"token": token, "person": person, "label": label}
    fields = {"name": name, "type": "ntfy", "enabled": True} | {k: v for k, v in given.items() if v}
    if is_owner or server:  # A member is given a topic on the owner's server.
        fields |= _topic(known, name, server)
    channel = session.call("notify.channel.set", fields)
    if is_owner:
        session.call("notify.settings", {"enabled": True})
    _say_how_to_subscribe(session, channel)
    test = session.call("notify.channel.test", {"name": name})
    if session.json:
        addresses = {"url": channel["url"], "subscribe": channel["subscribe"]}
        session.emit({"channel": channel["name"], **addresses, "test": test})
    if not test["ok"]:
        again = f"Check the server, then run: planner notify channels test {channel['name']}"
        raise PlannerError("unavailable", f"The test was not sent: {test['detail']}. {again}")
    if warning := channel.get("warning"):
        raise PlannerError("unavailable", warning)
    session.say(("Delivery is on, and a test has been sent.", "green"))
    if is_owner and person and session.call("notify.status")["unreachable"]:
        session.note("Your own rings have no channel yet. Run planner notify setup for yourself.")
    if is_owner and not session.space.daemon():
        session.note("Nothing will ring until planner serve runs, or planner deliver from cron.")


def _settings(session: Session) -> Json | None:
    """None for a member, who may not read them."""
    try:
        return dict(session.call("notify.settings"))
    except PlannerError as error:
        if error.code != "denied":
            raise
        return None


def _usual_name(known: dict[str, Json], person: str) -> str:
    """One person's setup never takes over another's phone."""
    person = person.strip()
    own, phone = f"{person}-phone", known.get("phone")
    is_anothers = phone is not None and (phone["person"] or "").casefold() != person.casefold()
    return own if is_anothers or own.casefold() in known else "phone"


def _topic(known: dict[str, Json], name: str, server: str | None) -> Json:
    """The `url` to set. With none, a channel keeps its topic, or gets one on the server in use."""
    old = known.get(name.strip().casefold())
    if old and old["type"] != "ntfy":
        raise click.UsageError(f"{old['name']} is a {old['type']} channel. Give another --name.")
    if server is None and any(channel["type"] == "ntfy" for channel in known.values()):
        return {}
    root = _PUBLIC_NTFY if server is None else server.strip().rstrip("/")
    if old and old["url"].rpartition("/")[0] == root:
        return {}  # A phone may be subscribed to its topic.
    return {"url": f"{root}/planner-{secrets.token_hex(12)}"}


def _say_how_to_subscribe(session: Session, channel: Json) -> None:
    server, _, topic = channel["url"].partition("?")[0].rstrip("/").rpartition("/")
    session.qr(channel["subscribe"])
    session.say("Install the ntfy app, and subscribe to", (channel["url"], "bold"))
    session.say("  On Android, scan the code.")
    session.say("  On an iPhone, tap +, and type the topic", (topic, "bold"), f"(server {server})")
    session.say("Anyone who knows this address can read the rings and answer them.")
    for line in _WAKING:
        session.say(line)


@notify.group(
    "channels",
    examples=[
        "planner notify channels set pager type=webhook url=https://example.org/rings person=nurse",
        "planner notify channels set pager enabled=no",
        "planner notify channels test pager",
    ],
)
def channels(session: Session) -> None:
    """List, set, test and remove channels."""
    _show_channels(session)


def _show_channels(session: Session) -> None:
    found = session.call("notify.channel.list")["channels"]
    session.rows(
        found, _channel_row, "There are no channels. To ring a phone: planner notify setup"
    )
    if found and (settings := _settings(session)) and not settings["enabled"]:
        session.note("Delivery is off. To turn it on: planner notify settings enabled=yes")


def _channel_row(channel: Json) -> Sequence[Cell]:
    more = [
        k if v is True else f"{k}={v}" for k, v in channel.items() if v and k not in _NOT_LISTED
    ]
    state = "" if channel["enabled"] else "disabled"
    return [
        (channel["name"], "bold"),
        channel["type"],
        channel["person"] or "shared",
        (state, "yellow"),
        " ".join(more),
    ]


def _pairs(words: Sequence[str]) -> Json:
    found: Json = {}
    for place, word in enumerate(words, 1):
        name, equals, value = word.partition("=")
        if not equals:
            # The word itself may be a password.
            raise click.UsageError(f"Field {place} has no =. Write each as FIELD=VALUE.")
        name = name.strip().lower().replace("-", "_")
        if name in ("header", "headers"):
            found["headers"] = _headers(found.get("headers") or {}, _value(name, value))
        else:
            found[name] = _value(name, value)
    return found


def _headers(earlier: Json, text: str | None) -> Json | None:
    """One "Name: value" more, or a JSON object of them. An error quotes neither, being secret."""
    if text is None:
        return None
    name, colon, value = text.partition(":")
    if not text.lstrip().startswith("{") and colon:
        return earlier | {name.strip(): value.strip()}
    try:
        return earlier | dict(json.loads(text))
    except (ValueError, TypeError):
        raise click.UsageError("Write a header as headers='Name: value'.") from None


def _value(name: str, text: str) -> Any:
    if text == "-":
        text = (
            click.prompt(name, hide_input=True)
            if sys.stdin.isatty()
            else sys.stdin.readline().rstrip("\r\n")
        )
    if not text.strip():
        return None
    if name in _SWITCHES:
        return click.BOOL(text)
    if name in _NUMBERS:
        return click.INT(text)
    if name == "template":
        return text.replace("\\n", "\n")  # A shell makes a real line break hard to type.
    return full_path(text) if name == "path" else text


@channels.command(
    "set",
    examples=[
        "planner notify channels set mail type=email host=smtp.example.org to=nurse@example.org \\",
        "    username=planner password=-",
        "planner notify channels set mail subject='{title}' template='Dear {name},\\n{body}'",
    ],
)
@click.argument("name")
@click.argument("fields", nargs=-1, metavar="FIELD=VALUE...")
def set_channel(session: Session, name: str, fields: Sequence[str]) -> None:
    """Add or change a channel. An empty value clears a field, and - asks for it."""
    given = _pairs(fields) | {"name": name}
    session.rows([session.call("notify.channel.set", given)], _channel_row)


@channels.command("test", examples=["planner notify channels test phone"])
@click.argument("name")
@click.option("--person", help="On a shared channel: whom to send it to.")
def test_channel(session: Session, name: str, person: str | None) -> None:
    """Send a test through a channel."""
    test = session.call(
        "notify.channel.test", {"name": name} | ({"person": person} if person else {})
    )
    session.answer(test, styled(test["verdict"]), test["detail"])
    if not test["ok"]:
        sys.exit(1)


@channels.command("remove", examples=["planner notify channels remove phone"])
@click.argument("name")
def remove_channel(session: Session, name: str) -> None:
    """Remove a channel."""
    removed = session.call("notify.channel.remove", {"name": name})
    session.answer(removed, f"Removed {removed['removed']}.")


@notify.command(
    "roles",
    examples=["planner notify roles on-call nurse porter", "planner notify roles on-call --nobody"],
)
@click.argument("role", required=False)
@click.argument("people", nargs=-1)
@click.option("--nobody", is_flag=True, help="Leave the role empty.")
def roles(session: Session, role: str | None, people: Sequence[str], nobody: bool) -> None:
    """List the roles, or say who holds one."""
    names = [name for word in people for name in word.split(",") if name.strip()]
    if (role is not None) != (bool(names) != nobody) or (names and nobody):
        raise click.UsageError("Give a role and its people, or a role and --nobody.")
    given = {"role": role, "people": names}
    found = (
        session.call("notify.role.list") if role is None else session.call("notify.role.set", given)
    )
    session.rows(found["roles"], _role_row, "There are no roles.")
    if names:
        reached = {c["person"].casefold() for c in session.call("notify.channel.list")["channels"]}
        for name in (name.strip() for name in names if name.strip().casefold() not in reached):
            session.note(f"{name} has no channel yet. Set one with person={name}.")


def _role_row(role: Json) -> Sequence[Cell]:
    return [(role["role"], "bold"), ", ".join(role["people"]) or ("nobody", "yellow")]


@notify.command("settings", examples=["planner notify settings enabled=yes max_attempts=8"])
@click.argument("changes", nargs=-1, metavar="[SETTING=VALUE]...")
def settings(session: Session, changes: Sequence[str]) -> None:
    """Show or change the delivery settings. An empty value restores a default."""
    is_one_pair = len(changes) == 2 and "=" not in changes[0]
    found = session.call("notify.settings", _pairs(["=".join(changes)] if is_one_pair else changes))
    if session.json:
        session.emit(found)
    session.table([(name, "dim"), _words(value)] for name, value in found.items())


def _words(value: object) -> str:
    return "yes" if value is True else "no" if value is False else str(value or "none")


@notify.command("deliveries", examples=["planner notify deliveries --state failed"])
@click.option("--state", type=click.Choice(_STATES, case_sensitive=False), help="Only these.")
@click.option("--item", metavar="ID", help="Only this item's.")
@click.option(
    "--limit", type=click.IntRange(1, 10_000), default=100, show_default=True, help="The newest."
)
@click.option("--everyone", is_flag=True, help="Also those of members' own items.")
def deliveries(
    session: Session, state: str | None, item: str | None, limit: int, everyone: bool
) -> None:
    """List deliveries, oldest first."""
    asked = {"state": state, "item": item and ids.item_id(session.space, item), "limit": limit}
    found = session.call("notify.deliveries", asked | ({"everyone": True} if everyone else {}))
    session.rows(
        found["deliveries"], lambda delivery: _delivery_row(session, delivery), "There are none."
    )
    if found.get("truncated"):
        session.note(f"These are the newest {limit}. For more, raise --limit.")


def _delivery_row(session: Session, delivery: Json) -> Sequence[Cell]:
    ring = f"ring {delivery['ring']}" if delivery["ring"] else "answer"
    again = session.local.when(delivery["next_attempt"]) if delivery["next_attempt"] else ""
    return [
        (ids.short(delivery["id"]), "dim"), styled(delivery["state"]), address(delivery),
        f"{ring} of {ids.short(delivery['item'])}", again, delivery["error"] or "",
    ]  # fmt: skip


@notify.command("dismiss", examples=["planner notify dismiss k3f9"])
@click.argument("id")
def dismiss(session: Session, id: str) -> None:
    """Give a failed delivery up, so that planner status no longer counts it."""
    delivery = session.call("notify.dismiss", {"delivery": failed_id(session.space, id)})
    session.answer(delivery, "Dismissed.")
