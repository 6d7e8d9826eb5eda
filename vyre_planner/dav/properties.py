"""The properties of each kind of URL, as PROPFIND and reports give them."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from vyre_planner.dav import webdav
from vyre_planner.dav.account import Account, Collection, Resource
from vyre_planner.dav.paths import Level, Path, encoded
from vyre_planner.dav.reading import MAX_RESOURCE_BYTES
from vyre_planner.dav.webdav import CALDAV, DAV, SERVER, DavError, element, href, text

DISPLAY_NAME = f"{DAV}displayname"
COMPONENT_SET = f"{CALDAV}supported-calendar-component-set"
CALENDAR_DATA = f"{CALDAV}calendar-data"
CONTENT_TYPE = "text/calendar; charset=utf-8"
PROTECTED = frozenset(
    [
        *(f"{DAV}{name}" for name in ("resourcetype", "getetag", "sync-token", "owner")),
        *(f"{DAV}current-user-{name}" for name in ("principal", "privilege-set")),
        *(f"{DAV}supported-report-set", f"{SERVER}getctag", f"{CALDAV}max-resource-size"),
        COMPONENT_SET,
    ]
)
MAX_PROPERTIES = 200

_PRIVILEGES = "".join(
    element(f"{DAV}privilege", element(f"{DAV}{name}"))
    for name in (
        *("read", "write", "write-properties", "write-content", "bind", "unbind"),
        "read-current-user-privilege-set",
    )
)
_COLLECTION_REPORTS = (
    *(f"{CALDAV}{name}" for name in ("calendar-query", "calendar-multiget", "free-busy-query")),
    f"{DAV}sync-collection",
)
_PRINCIPAL_REPORTS = (f"{DAV}principal-property-search", f"{DAV}principal-search-property-set")


class Wanted(NamedTuple):
    """The properties that a request asks for. With no `names`, all of them."""

    names: list[str] | None = None
    names_only: bool = False


def wanted_in(body: Element | None) -> Wanted:
    listed = None if body is None else body.find(f"{DAV}prop")
    if listed is None:
        return Wanted(names_only=body is not None and body.find(f"{DAV}propname") is not None)
    if len(listed) > MAX_PROPERTIES:
        raise DavError(413, f"Over {MAX_PROPERTIES} properties are asked for. Ask for fewer.")
    return Wanted(list(dict.fromkeys(one.tag for one in listed)))


def token_of(collection: Collection, change: int) -> str:
    return f"urn:vyre:sync:{collection.id}:{change}"


def folder_response(account: Account, path: Path, wanted: Wanted) -> str:
    """Of the root, the principal or the home."""
    home = path.to(Level.HOME)
    kinds = ["collection", *(["principal"] if path.level is Level.PRINCIPAL else [])]
    values = {
        f"{DAV}resourcetype": "".join(element(f"{DAV}{kind}") for kind in kinds),
        DISPLAY_NAME: text("Vyre Planner" if path.level is Level.ROOT else path.person),
        f"{DAV}principal-URL": _principal(path),
        f"{DAV}principal-collection-set": href(path.to(Level.ROOT).href),
        f"{DAV}supported-report-set": _reports(_PRINCIPAL_REPORTS),
        f"{CALDAV}calendar-home-set": href(home.href),
        f"{CALDAV}calendar-user-address-set": _principal(path),
    }
    kept = account.home.properties if path.level is Level.HOME else {}
    return _response(path.href, kept | _elements(values | _common(path)), wanted)


def collection_response(
    account: Account, asked: Path, collection: Collection, wanted: Wanted
) -> str:
    path = asked.to(Level.COLLECTION, collection.path)
    token = token_of(collection, account.last_change(collection))
    values = {
        f"{DAV}resourcetype": element(f"{DAV}collection") + element(f"{CALDAV}calendar"),
        DISPLAY_NAME: text(_display_name(account, collection)),
        f"{DAV}sync-token": token,
        f"{SERVER}getctag": token,
        f"{DAV}supported-report-set": _reports(_COLLECTION_REPORTS),
        f"{CALDAV}max-resource-size": str(MAX_RESOURCE_BYTES),
        COMPONENT_SET: "".join(f'<C:comp name="{name}"/>' for name in collection.components),
    }
    return _response(path.href, collection.properties | _elements(values | _common(path)), wanted)


class ResourceResponses:
    """Made once for a request, since it may answer for thousands of resources."""

    def __init__(self, asked: Path, collection: Collection, wanted: Wanted) -> None:
        path = asked.to(Level.COLLECTION, collection.path)
        self._folder, self._wanted = path.href, wanted
        shared = {f"{DAV}resourcetype": "", f"{DAV}getcontenttype": CONTENT_TYPE} | _common(path)
        self._shared = _elements(shared)
        self._names = wanted.names or ()

    def href(self, resource: Resource) -> str:
        return self._folder + encoded(resource.name)

    def of(self, resource: Resource, data: str | None = None) -> str:
        """`data` stands in for its text."""
        known = self._shared | {f"{DAV}getetag": f"<D:getetag>{resource.etag}</D:getetag>"}
        if CALENDAR_DATA in self._names:
            known[CALENDAR_DATA] = element(CALENDAR_DATA, text(data or resource.text))
        if (name := f"{DAV}getcontentlength") in self._names:
            known[name] = element(name, str(len(resource.text.encode())))
        return _response(self.href(resource), known, self._wanted)

    def of_each(self, resources: list[Resource]) -> Iterator[str]:
        for one in resources:
            yield (
                webdav.response(self.href(one), webdav.status(404)) if one.deleted else self.of(one)
            )


def _display_name(account: Account, collection: Collection) -> str:
    """Another's list says whose it is, where two would look the same."""
    name, every = collection.name, account.collections.values()
    if collection.owner and sum(one.name.casefold() == name.casefold() for one in every) > 1:
        return f"{name} ({collection.owner})"
    return name


def _response(path: str, known: dict[str, str], wanted: Wanted) -> str:
    if wanted.names is None:
        found = map(element, known) if wanted.names_only else known.values()
        return webdav.response(path, webdav.propstats({200: found}))
    by_status = {
        200: [known[name] for name in wanted.names if name in known],
        404: [element(name) for name in wanted.names if name not in known],
    }
    return webdav.response(path, webdav.propstats(by_status))


def _elements(values: dict[str, str]) -> dict[str, str]:
    return {name: element(name, value) for name, value in values.items()}


def _common(path: Path) -> dict[str, str]:
    return {
        f"{DAV}current-user-principal": _principal(path),
        f"{DAV}owner": _principal(path),
        f"{DAV}current-user-privilege-set": _PRIVILEGES,
    }


def _principal(path: Path) -> str:
    return href(path.to(Level.PRINCIPAL).href)


def _reports(names: tuple[str, ...]) -> str:
    reports = (element(f"{DAV}report", element(name)) for name in names)
    return "".join(element(f"{DAV}supported-report", report) for report in reports)
