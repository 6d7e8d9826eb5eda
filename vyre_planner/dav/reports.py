"""The REPORT methods. They only read, and may take long, so the server runs them in a thread."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import quote
from xml.etree.ElementTree import Element

from starlette.responses import Response

from vyre_planner.dav import webdav
from vyre_planner.dav.account import VEVENT, Account, Collection, Resource
from vyre_planner.dav.filters import Filter, span_of
from vyre_planner.dav.instances import Instance, Span, instances_in
from vyre_planner.dav.patching import Document
from vyre_planner.dav.paths import Level, Path, read_path
from vyre_planner.dav.properties import (
    CALENDAR_DATA,
    CONTENT_TYPE,
    DISPLAY_NAME,
    ResourceResponses,
    Wanted,
    folder_response,
    token_of,
    wanted_in,
)
from vyre_planner.dav.webdav import CALDAV, DAV, DavError, element
from vyre_planner.errors import quoted
from vyre_planner.ics.components import Component
from vyre_planner.ics.moments import stamp_of, utc_of
from vyre_planner.ics.series import UNREADABLE
from vyre_planner.ics.writing import CALENDAR_END, calendar_start

MAX_INSTANCES = 10_000

_TOO_MANY = element(f"{DAV}number-of-matches-within-limits")


def principal_report(account: Account, asked: Path, body: Element) -> Response:
    """A person finds no one but themselves."""
    if body.tag == f"{DAV}principal-search-property-set":
        searchable = element(f"{DAV}prop", element(DISPLAY_NAME))
        content = element(f"{DAV}principal-search-property", searchable)
        return webdav.xml_response(body.tag, content, 200)
    if body.tag != f"{DAV}principal-property-search":
        raise _unsupported(body)
    words = [(match.text or "").casefold() for match in body.iter(f"{DAV}match")]
    if not all(word in account.person.casefold() for word in words):
        return webdav.multistatus([])
    principal = asked.to(Level.PRINCIPAL)
    # python-caldav lists the properties that it wants beside an empty DAV:prop.
    wanted = Wanted(wanted_in(body).names or None)
    return webdav.multistatus([folder_response(account, principal, wanted)])


class Report:
    """One report on a collection, or on one resource in it."""

    def __init__(
        self,
        account: Account,
        asked: Path,
        collection: Collection,
        body: Element,
        zone: str,
        now: int,
    ) -> None:
        self._account, self._collection, self._body = account, collection, body
        self._asked, self._zone, self._now = asked, zone, now
        self._responses = ResourceResponses(asked, collection, wanted_in(body))
        expand = body.find(f"{DAV}prop/{CALENDAR_DATA}/{CALDAV}expand")
        self._expand = None if expand is None else span_of(expand)
        self._room = MAX_INSTANCES

    def answer(self, only: Resource | None) -> Response:
        if self._body.tag == f"{DAV}sync-collection":
            return webdav.multistatus(self._changes())
        if self._body.tag == f"{CALDAV}calendar-multiget":
            return webdav.multistatus(self._named())
        resources = [only] if only else self._account.resources(self._collection)
        if self._body.tag == f"{CALDAV}calendar-query":
            matching = filter(Filter(self._body, self._zone).matches, resources)
            return webdav.multistatus(map(self._response, matching))
        if self._body.tag == f"{CALDAV}free-busy-query":
            return Response(self._free_busy(resources), media_type=CONTENT_TYPE)
        raise _unsupported(self._body)

    def _changes(self) -> Iterator[str]:
        account, collection = self._account, self._collection
        token = (self._body.findtext(f"{DAV}sync-token") or "").strip()
        changes = account.changes(collection, self._change_in(token)) if token else None
        resources = account.resources(collection) if changes is None else changes
        last, limit = account.last_change(collection), self._limit()
        if limit is not None and len(resources) > limit:
            resources = resources[:limit]
            last = resources[-1].changed
            path = self._asked.to(Level.COLLECTION, collection.path)
            reason = element(f"{DAV}error", _TOO_MANY)
            yield webdav.response(path.href, webdav.status(507) + reason)
        yield from self._responses.of_each(resources)
        yield element(f"{DAV}sync-token", token_of(collection, last))

    def _change_in(self, token: str) -> int:
        collection, digits = self._collection, token.rpartition(":")[2]
        change = int(digits) if digits.isdecimal() and len(digits) < 19 else -1
        is_known = collection.oldest_token <= change <= self._account.last_change(collection)
        if not is_known or token != token_of(collection, change):
            message = f"The sync token {quoted(token)} is unknown or too old. Sync with none."
            raise DavError(403, message, element(f"{DAV}valid-sync-token"))
        return change

    def _limit(self) -> int | None:
        digits = self._body.findtext(f"{DAV}limit/{DAV}nresults")
        if digits is None:
            return None
        if not (digits.strip().isdecimal() and len(digits) < 19 and int(digits)):
            raise DavError(400, f"nresults cannot be {quoted(digits)}. Give a number from 1.")
        return int(digits)

    def _named(self) -> Iterator[str]:
        urls = ((one.text or "").strip() for one in self._body.iterfind(f"{DAV}href"))
        answered = set()
        for url in dict.fromkeys(urls):
            resource = self._resource_at(url)
            if resource is None:
                yield webdav.response(quote(url, safe="/%:@"), webdav.status(404))
            elif resource.id not in answered:
                answered.add(resource.id)
                yield self._response(resource)

    def _resource_at(self, url: str) -> Resource | None:
        with suppress(DavError):
            path = read_path(url, self._asked.base, self._account.person)
            if path.collection == self._collection.path:
                return self._account.at(self._collection, path.resource)
        return None

    def _response(self, resource: Resource) -> str:
        instances = self._instances(resource, self._expand) if self._expand else None
        if not instances:
            return self._responses.of(resource)
        parts = "".join(one.expanded().text() for one in instances)
        return self._responses.of(resource, calendar_start() + parts + CALENDAR_END)

    def _free_busy(self, resources: list[Resource]) -> str:
        range = self._body.find(f"{CALDAV}time-range")
        if range is None:
            raise DavError(400, "A free-busy-query needs a time-range. Add one.")
        span, answer = span_of(range), Component("VFREEBUSY")
        stamps = {"DTSTAMP": utc_of(self._now), "DTSTART": span.start, "DTEND": span.end}
        for name, moment in stamps.items():
            answer.add(name, stamp_of(moment))
        events = (one for one in resources if one.component == VEVENT)
        for instance in (one for event in events for one in self._instances(event, span)):
            is_free = instance.item.is_cancelled or instance.item.word("TRANSP") == "TRANSPARENT"
            if instance.start and instance.end and instance.start != instance.end and not is_free:
                period = (stamp_of(instance.instant(one)) for one in (instance.start, instance.end))
                answer.add("FREEBUSY", "/".join(period))
        return calendar_start() + answer.text() + CALENDAR_END

    def _instances(self, resource: Resource, span: Span) -> list[Instance]:
        found: list[Instance] = []
        with suppress(*UNREADABLE):
            every = instances_in(Document(resource.text, self._zone), span)
            found = list(islice(every, self._room + 1))
        self._room -= len(found)
        if self._room < 0:
            message = f"The span has over {MAX_INSTANCES:,} instances. Ask for a shorter one."
            raise DavError(403, message, _TOO_MANY)
        return sorted(found, key=lambda one: one.instant(one.start or one.end or span.start))


def _unsupported(body: Element) -> DavError:
    message = f"{quoted(body.tag)} is no report of this URL. See its supported-report-set."
    return DavError(403, message, element(f"{DAV}supported-report"))
