"""One request's HTTP method, on an account that is up to date."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from xml.etree.ElementTree import Element

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response

from vyre_planner.dav import lists, properties, webdav
from vyre_planner.dav.account import Collection, Resource, Role
from vyre_planner.dav.mirror import Mirror
from vyre_planner.dav.paths import Level, Path, no_such_path, read_path
from vyre_planner.dav.properties import CONTENT_TYPE, ResourceResponses, Wanted
from vyre_planner.dav.reading import Upload, read_upload, unsupported_component
from vyre_planner.dav.reports import Report, principal_report
from vyre_planner.dav.uploads import Uploads, upload_of
from vyre_planner.dav.webdav import CALDAV, DAV, DavError, element
from vyre_planner.errors import quoted


class Methods:
    def __init__(self, mirror: Mirror, path: Path, headers: Headers, body: bytes) -> None:
        self._mirror, self._account = mirror, mirror.account
        self._path, self._headers, self._body = path, headers, body

    async def get(self) -> Response:
        if self._path.level is not Level.RESOURCE:
            if self._path.level is Level.COLLECTION:
                self._collection()
            return PlainTextResponse("This is a CalDAV address. Give it to a calendar app.\n")
        resource = self._resource()
        headers = {"ETag": resource.etag}
        if _is_listed(resource, self._headers.get("if-none-match"), weak=True):
            return Response(None, 304, headers)
        return Response(resource.text, 200, headers, CONTENT_TYPE)

    async def put(self) -> Response:
        if self._path.level is not Level.RESOURCE:
            raise _not_allowed("PUT")
        collection, name = self._parent_of(self._path), self._path.resource
        current = self._account.at(collection, name)
        self._check_conditions(current)
        upload = await asyncio.to_thread(read_upload, self._body)
        self._check_fits(upload, collection, name)
        await Uploads(self._mirror).put(collection, name, upload)
        await self._mirror.catch_up()
        stored = self._account.at(collection, name)
        # With an ETag, the client would not fetch what the planner made of its upload.
        headers = {"ETag": stored.etag} if stored and stored.text.encode() == self._body else {}
        return Response(None, 204 if current else 201, headers)

    async def delete(self) -> Response:
        if self._path.level is Level.COLLECTION:
            await lists.delete(self._mirror, self._collection())
        elif self._path.level is not Level.RESOURCE:
            raise _not_allowed("DELETE")
        elif not self._has_moved():
            resource = self._resource()
            self._check_conditions(resource)
            await Uploads(self._mirror).delete(resource)
        return Response(None, 204)

    async def move(self) -> Response:
        target = read_path(self._headers.get("destination", ""), self._path.base, self._path.person)
        if not (self._path.level is target.level is Level.RESOURCE) or target == self._path:
            raise DavError(403, "Only a todo or an event can be moved. Give it a new Destination.")
        source, collection = self._resource(), self._parent_of(target)
        self._check_conditions(source)
        replaced = self._account.at(collection, target.resource)
        if replaced and self._headers.get("overwrite", "T").upper() == "F":
            raise DavError(412, "The destination exists. Choose another, or allow overwriting.")
        upload = upload_of(source)
        self._check_fits(upload, collection, target.resource, source)
        uploads = Uploads(self._mirror)
        await uploads.put(collection, target.resource, upload)
        if left_behind := self._account.at(self._collection(), source.name):
            await uploads.delete(left_behind)
        return Response(None, 204 if replaced else 201)

    async def make_collection(self) -> Response:
        if self._path.level is not Level.COLLECTION:
            message = "A calendar goes directly in the calendar home. Make it there."
            raise DavError(403, message, element(f"{CALDAV}calendar-collection-location-ok"))
        if self._account.collection_at(self._path.collection):
            message = f"{quoted(self._path.collection)} exists. Choose another path."
            raise DavError(405, message, element(f"{DAV}resource-must-be-null"))
        body = await self._xml()
        kinds = None if body is None else body.find(f".//{DAV}resourcetype")
        if kinds is not None and kinds.find(f"{CALDAV}calendar") is None:
            message = "Only calendars can be made here. Ask for one."
            raise DavError(403, message, element(f"{DAV}valid-resourcetype"))
        lists.make(self._mirror, self._path.collection, lists.changes_in(body))
        return Response(None, 201)

    async def proppatch(self) -> Response:
        changes = lists.changes_in(await self._xml())
        if self._path.level in (Level.HOME, Level.COLLECTION):
            result = await lists.change(self._mirror, self._collection(), changes)
        else:
            result = webdav.propstats({403: map(element, changes)})
        return webdav.multistatus([webdav.response(self._path.href, result)])

    async def propfind(self) -> Response:
        responses = self._described(properties.wanted_in(await self._xml()))
        return await asyncio.to_thread(webdav.multistatus, responses)

    async def report(self) -> Response:
        body = await self._xml()
        if body is None:
            raise DavError(400, "A REPORT needs a body. Send the report's XML.")
        if self._path.level not in (Level.COLLECTION, Level.RESOURCE):
            return principal_report(self._account, self._path, body)
        only = self._resource() if self._path.level is Level.RESOURCE else None
        zone, now = self._mirror.zone, self._mirror.planner.now()
        report = Report(self._account, self._path, self._collection(), body, zone, now)
        return await asyncio.to_thread(report.answer, only)

    def _described(self, wanted: Wanted) -> Iterator[str]:
        account, path = self._account, self._path
        has_members = self._headers.get("depth", "1").strip() != "0"
        if path.level is Level.RESOURCE:
            yield ResourceResponses(path, self._collection(), wanted).of(self._resource())
        elif path.level is Level.COLLECTION:
            collection = self._collection()
            yield properties.collection_response(account, path, collection, wanted)
            if has_members:
                responses = ResourceResponses(path, collection, wanted)
                yield from responses.of_each(account.resources(collection))
        else:
            yield properties.folder_response(account, path, wanted)
            if has_members and path.level is Level.HOME:
                for collection in account.collections.values():
                    if collection.role is not Role.HOME:
                        yield properties.collection_response(account, path, collection, wanted)

    def _has_moved(self) -> bool:
        """Whether a DELETE is the second half of a move that we have already finished."""
        gone = self._account.at(self._collection(), self._path.resource, deleted=True)
        if gone is None or not self._account.find("uid", gone.uid):
            return False
        self._check_conditions(gone)
        return True

    def _check_conditions(self, resource: Resource | None) -> None:
        wanted = self._headers.get("if-match")
        if wanted is not None and not _is_listed(resource, wanted, weak=False):
            raise DavError(412, "It has changed since it was read. Fetch it, and try again.")
        if _is_listed(resource, self._headers.get("if-none-match"), weak=True):
            raise DavError(412, "It exists already. Fetch it, or choose another name.")

    def _check_fits(
        self, upload: Upload, collection: Collection, name: str, source: Resource | None = None
    ) -> None:
        if upload.component not in collection.components:
            raise unsupported_component(upload.component, collection.components)
        current = self._account.at(collection, name)
        same_uid = self._account.find("uid", upload.uid)
        rivals = [one for one in same_uid if one.collection == collection.id and one.name != name]
        rivals += [current] if current and current.uid != upload.uid else []
        if rival := next((one for one in rivals if one != source), None):
            path = self._path.to(Level.RESOURCE, collection.path, rival.name)
            condition = element(f"{CALDAV}no-uid-conflict", webdav.href(path.href))
            message = f"{path.href} has the UID {quoted(rival.uid)}. Keep each UID to one name."
            raise DavError(409, message, condition)

    def _collection(self) -> Collection:
        if collection := self._account.collection_at(self._path.collection):
            return collection
        raise no_such_path(self._path.href, self._path.base)

    def _parent_of(self, path: Path) -> Collection:
        if collection := self._account.collection_at(path.collection):
            return collection
        raise DavError(409, f"There is no collection {quoted(path.collection)}. Make it first.")

    def _resource(self) -> Resource:
        if resource := self._account.at(self._collection(), self._path.resource):
            return resource
        raise no_such_path(self._path.href, self._path.base)

    async def _xml(self) -> Element | None:
        return await asyncio.to_thread(webdav.parse, self._body)


METHODS: dict[str, Callable[[Methods], Awaitable[Response]]] = {
    "GET": Methods.get,
    "HEAD": Methods.get,
    "PUT": Methods.put,
    "DELETE": Methods.delete,
    "MOVE": Methods.move,
    "MKCOL": Methods.make_collection,
    "MKCALENDAR": Methods.make_collection,
    "PROPFIND": Methods.propfind,
    "PROPPATCH": Methods.proppatch,
    "REPORT": Methods.report,
}
ALLOW = {"Allow": ", ".join(["OPTIONS", *METHODS])}


def _not_allowed(method: str) -> DavError:
    return DavError(
        405, f"{method} is not for this URL. Use a todo's or an event's.", headers=ALLOW
    )


def _is_listed(resource: Resource | None, header: str | None, weak: bool) -> bool:
    """Whether an If-Match or If-None-Match header names the resource."""
    tags = {tag.strip().removeprefix("W/" if weak else "") for tag in (header or "").split(",")}
    return resource is not None and not tags.isdisjoint(("*", resource.etag))
