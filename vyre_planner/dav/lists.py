"""Making, changing and deleting collections. A collection's name is its list's."""

from xml.etree.ElementTree import Element, tostring

from msgspec.structs import replace

from vyre_planner.dav import webdav
from vyre_planner.dav.account import VEVENT, VTODO, Collection, Role
from vyre_planner.dav.mirror import Mirror
from vyre_planner.dav.properties import COMPONENT_SET, DISPLAY_NAME, PROTECTED
from vyre_planner.dav.uploads import Uploads
from vyre_planner.dav.webdav import CALDAV, DAV, DavError, element
from vyre_planner.errors import quoted

MAX_COLLECTIONS = 500
MAX_PROPERTY_BYTES = 100_000

_LONGEST_NAME = 80

Changes = dict[str, Element | None]
"""Properties by name. None removes one."""


def changes_in(body: Element | None) -> Changes:
    return {
        property.tag: property if action.tag == f"{DAV}set" else None
        for action in (() if body is None else body)
        for property in action.iterfind(f"{DAV}prop/*")
    }


def make(mirror: Mirror, path: str, changes: Changes) -> None:
    if len(mirror.account.collections) >= MAX_COLLECTIONS:
        raise DavError(507, f"There are {MAX_COLLECTIONS} collections, the limit. Delete one.")
    asked = changes.pop(COMPONENT_SET, None)
    names = {one.get("name", "").upper() for one in (() if asked is None else asked)}
    components = tuple(name for name in (VEVENT, VTODO) if name in names or not names)
    if not components:
        message = "A collection holds VTODO, VEVENT or both. Ask for those."
        raise DavError(403, message, element(f"{CALDAV}supported-calendar-component"))
    changes = {name: value for name, value in changes.items() if name not in PROTECTED}
    collection = _changed(Collection("", path, path[:_LONGEST_NAME], components), changes)
    if refused := _refusals(collection, changes):
        raise DavError(403, f"{quoted(min(refused))} is empty or too long. Give a shorter one.")
    mirror.account.put_collection(collection)


async def change(mirror: Mirror, collection: Collection, changes: Changes) -> str:
    """All or nothing. Gives the propstats."""
    changed = _changed(collection, changes)
    refused = _refusals(changed, changes)
    if collection.owner and changed.name != collection.name:
        refused = [DISPLAY_NAME]
    if not refused and changed != collection:
        if collection.role is Role.LIST and changed.name != collection.name:
            await _rename(mirror, collection, changed.name)
        mirror.account.put_collection(changed)
    rest = [element(name) for name in changes if name not in refused]
    return webdav.propstats({403: map(element, refused), 424 if refused else 200: rest})


async def delete(mirror: Mirror, collection: Collection) -> None:
    """Its items are deleted too, and can be restored in the planner."""
    if collection.role is not Role.LIST:
        message = f"{quoted(collection.name)} is always there. Delete what is in it instead."
        raise DavError(403, message, element(f"{DAV}need-privileges"))
    if collection.owner:
        message = f"{quoted(collection.name)} is {collection.owner}'s. Ask them to unshare it."
        raise DavError(403, message, element(f"{DAV}need-privileges"))
    uploads, account = Uploads(mirror), mirror.account
    for name in [resource.name for resource in account.resources(collection)]:
        if resource := account.at(collection, name):
            await uploads.delete(resource)
            await account.save()
    if mirror.placement.is_shared(collection.name) and not _has_namesake(mirror, collection):
        await mirror.planner.call("lists.share", list=collection.name, people=[])
    account.remove_collection(collection, mirror.planner.now())


def _has_namesake(mirror: Mirror, collection: Collection) -> bool:
    """A calendar and a list of one name are one list to the planner."""
    every = mirror.account.collections.values()
    return sum(one.is_named(collection.list_name) for one in every) > 1


async def _rename(mirror: Mirror, collection: Collection, name: str) -> None:
    ids = [one.item for one in mirror.account.resources(collection) if one.item]
    if _has_namesake(mirror, collection):
        for id in ids:
            await mirror.planner.call("update", item=id, list=name)
    elif ids or mirror.placement.is_shared(collection.name):
        await mirror.planner.call("lists.rename", list=collection.name, to=name)


def _changed(collection: Collection, changes: Changes) -> Collection:
    name, properties = collection.name, dict(collection.properties)
    for tag, value in changes.items():
        if tag == DISPLAY_NAME:
            name = "" if value is None else " ".join((value.text or "").split())
        elif value is None:
            properties.pop(tag, None)
        else:
            value.tail = None
            properties[tag] = tostring(value, encoding="unicode")
    return replace(collection, name=name, properties=properties)


def _refusals(collection: Collection, changes: Changes) -> list[str]:
    """The properties that cannot be set as the changed collection has them."""
    if sum(map(len, collection.properties.values())) > MAX_PROPERTY_BYTES:
        return list(changes)
    has_bad_name = not 0 < len(collection.name) <= _LONGEST_NAME
    return [tag for tag in changes if tag in PROTECTED or (tag == DISPLAY_NAME and has_bad_name)]
