"""Creating an event on a CalDAV account. One with attendees waits at the Gate."""

import asyncio
import re
import secrets
from datetime import UTC, date
from zoneinfo import ZoneInfo

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Caller, Context, Json
from vyre_planner.ical import inputs
from vyre_planner.ical.accounts import Account, Accounts
from vyre_planner.ical.limits import check_calendars_extra
from vyre_planner.ical.sources import caldav
from vyre_planner.ical.sources.web import web_for
from vyre_planner.ical.sync import Syncer
from vyre_planner.ics.components import Component
from vyre_planner.ics.moments import Moment, moment_at, ms_of, stamp_of, utc_of, wall_of, zone_in
from vyre_planner.ics.rule import Rule
from vyre_planner.when.locale import Locale
from vyre_planner.when.wall import DAY, HOUR, MAX_MS, iso_text, local_of, read_iso
from vyre_planner.when.zones import zone_of

TOOL = "ical.calendar.create"

_ADDRESS = re.compile(r'[^\s@<>,;:"\\]{1,64}@[^\s@<>,;:"\\]{1,255}')


class Invites:
    def __init__(self, context: Context, accounts: Accounts, syncer: Syncer) -> None:
        self._context, self._accounts, self._syncer = context, accounts, syncer

    async def create(self, given: inputs.Create, caller: Caller) -> Json:
        attendees = list(dict.fromkeys(map(read_email, given.attendees or ())))
        if not (caller.is_person or attendees):
            message = f"{caller.name} may only invite. Give an account and attendees."
            raise PlannerError("denied", message)
        account = self._account(given.account)
        event = await self._event(given) | {"account": account.name, "attendees": attendees}
        if attendees and not caller.approval:
            why = given.why or f"Invite {', '.join(attendees)} to {quoted(event['title'])}."
            held = await self._context.hold(TOOL, event, caller, why)
            return {"held": held, "message": "The invite waits at the Gate for approval."}
        # An approval names the event, so a second try at it cannot make a second one.
        uid = f"vyre-{caller.approval or secrets.token_hex(12)}"
        await self._put(account, uid, event)
        await self._syncer.sync(account)
        return {"event": {"id": uid, **event}}

    def _account(self, name: str | None) -> Account:
        writable = [account for account in self._accounts.all() if account.source.home]
        if name is None and len(writable) != 1:
            raise bad_input("Give account: the name of a connected CalDAV calendar.")
        account = writable[0] if name is None else self._accounts.named(name)
        if account not in writable:
            raise bad_input(
                f"{quoted(account.name)} is a {account.source.kind}, which is read-only. "
                "Choose a CalDAV account."
            )
        return account

    async def _event(self, given: inputs.Create) -> Json:
        if not given.title.strip():
            raise bad_input("The title is empty. Say what the event is.")
        settings = await self._context.call("planner.settings", {})
        zone = zone_of(given.tz or settings["timezone"])
        locale = Locale(settings["date_order"], settings["week_start"])
        start = _read_time(given.start, zone, locale, self._context.clock.now())
        start_ms = _ms(start)
        usual = iso_text(start_ms + DAY)[:10] if isinstance(start, str) else start_ms + HOUR
        end = usual if given.end is None else _read_time(given.end, zone, locale, start_ms)
        if type(end) is not type(start):
            raise bad_input("One of start and end is a date alone. Give both a time, or neither.")
        if _ms(end) < start_ms:
            raise bad_input(f"The end, {quoted(given.end)}, is before the start. Give a later one.")
        end = usual if end == start and isinstance(end, str) else end
        event = {"title": given.title.strip(), "start": start, "end": end, "where": given.where}
        if given.url:
            event["url"] = "".join(given.url.split())
        if given.rrule:
            # A repeat keeps its wall time, so the held call needs the zone too.
            event |= {"rrule": _rule_text(given.rrule, _moment_in(start, zone)), "tz": zone.key}
        return event

    async def _put(self, account: Account, uid: str, event: Json) -> None:
        home = account.source.home
        assert home
        check_calendars_extra()
        now_ms = self._context.clock.now()
        text = await asyncio.to_thread(_meeting_text, uid, event, home.organizer, now_ms)
        async with web_for(account.source.address) as web:
            await caldav.put(web, home, uid, text)


def _meeting_text(uid: str, event: Json, organizer: str | None, now_ms: int) -> str:
    from vyre_planner.ics.writing import add_moments, calendar_text

    meeting = Component("VEVENT")
    meeting.add("UID", uid)
    meeting.add_text("SUMMARY", event["title"])
    meeting.add_text("LOCATION", event["where"])
    add_moments(meeting, "DTSTAMP", utc_of(now_ms))
    zone = zone_of(event.get("tz", "UTC"))
    add_moments(meeting, "DTSTART", _moment_in(event["start"], zone))
    add_moments(meeting, "DTEND", _moment_in(event["end"], zone))
    for name in ("rrule", "url"):
        if name in event:
            meeting.add(name.upper(), event[name])
    if event["attendees"] and organizer:
        meeting.add("ORGANIZER", f"mailto:{''.join(organizer.split())}")
    for address in event["attendees"]:
        meeting.add("ATTENDEE", f"mailto:{address}", ";PARTSTAT=NEEDS-ACTION;RSVP=TRUE")
    return calendar_text([meeting], now_ms)


def _rule_text(text: str, start: Moment) -> str:
    """Checked, and with its end in the form that the RFC asks for."""
    zone = zone_in(start)
    rule = Rule(text, wall_of(start, zone or UTC), zone)
    if rule.count:
        return f"{rule.endless};COUNT={rule.count}"
    if rule.until:
        return f"{rule.endless};UNTIL={stamp_of(moment_at(rule.until, zone))}"
    return rule.endless


def _moment_in(moment: int | str, zone: ZoneInfo) -> Moment:
    return date.fromisoformat(moment) if isinstance(moment, str) else local_of(moment, zone)


def read_email(text: str) -> str:
    address = re.sub(r"(?i)^mailto:|^.*<(?=[^<]*>$)|>$", "", text.strip()[:500])
    if not (_ADDRESS.fullmatch(address) and address.isprintable()):
        raise bad_input(f'{quoted(text)} is not an email address. Try "nurse@example.org".')
    return address


def _read_time(given: int | str, zone: ZoneInfo, locale: Locale, now_ms: int) -> int | str:
    """UTC ms, or the date of an all-day event."""
    ms = given if isinstance(given, int) else read_iso(given, zone)
    if ms is None:
        from vyre_planner.parser import parse_when

        is_date = bool(re.fullmatch(r"[\d-]{10}", str(given)))
        when = parse_when(
            str(given), now=now_ms, tz=zone.key, kind="event", past=is_date, locale=locale
        )
        return str(when.day) if when.at_ms is None else when.at_ms
    if not 0 <= ms <= MAX_MS:
        raise bad_input(f'{quoted(given)} is out of range. Try "2027-01-31T09:00".')
    return ms


def _ms(moment: int | str) -> int:
    return ms_of(date.fromisoformat(moment)) if isinstance(moment, str) else moment
