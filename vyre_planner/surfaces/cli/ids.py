"""Ids as people type them: any prefix that names one thing."""

from collections.abc import Iterable, Iterator

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.surfaces.client.space import Json, Space

SHORT = 4
_FULL = 12
_PAGE = 500
_OPEN, _ALL, DELETED = {"state": "open"}, {"state": "all"}, {"state": "all", "deleted": True}


def short(id: str) -> str:
    return id[:SHORT]


def items(space: Space, wanted: Json, most: int | None = None) -> Iterator[Json]:
    """What `planner.list` gives, page after page."""
    after: Json = {}
    while most is None or most > 0:
        size = min(most or _PAGE, _PAGE)
        page = space.call("planner.list", wanted | after | {"limit": size})
        yield from page
        if len(page) < size:
            return
        after, most = {"after": page[-1]["id"]}, most and most - size


def one_of(prefix: str, ids: Iterable[str], what: str, see: str) -> str:
    """The one id that starts with `prefix`. `see` is the command that lists each `what`."""
    found = _starting(_clean(prefix), ids)
    if not found:
        raise PlannerError("not_found", f"No {what} has the id {quoted(prefix)}. See: {see}")
    if len(found) > 1:
        some = ", ".join(found[:5]) + (", …" if len(found) > 5 else "")
        why = f"{quoted(prefix)} starts {len(found)} ids: {some}. Type more of it."
        raise PlannerError("ambiguous", why)
    return found[0]


def item_id(space: Space, prefix: str, also: Iterable[str] = ()) -> str:
    """An item's whole id, be it open, finished or deleted."""
    start = _clean(prefix)
    if len(start) >= _FULL:
        return start
    found = _starting(start, also)
    for scope in (_OPEN, _ALL, DELETED):
        found += _starting(start, (item["id"] for item in items(space, scope)))
        # Four letters rarely start two ids, so one match is enough: skip the finished items.
        if found and len(start) >= SHORT:
            break
    return one_of(prefix, found, "item", "planner list --all")


def target(space: Space, given: str) -> Json:
    """`{item}`, `{firing}` or `{key}`, whichever was typed."""
    start = _clean(given)
    if start.startswith("planner-"):
        return {"key": start}
    if len(start) >= _FULL:
        return {"firing" if _is_firing(space, start) else "item": start}
    rings = space.call("planner.ringing")
    firings = [ring["firing"] for ring in rings]
    # A connected calendar's event rings, but is in no list of items.
    id = item_id(space, given, [*firings, *(ring["item"] for ring in rings)])
    return {"firing" if id in firings else "item": id}


def _is_firing(space: Space, id: str) -> bool:
    try:
        space.call("planner.get", {"firing": id})
    except PlannerError as error:
        if error.code != "not_found":
            raise
        return False
    return True


def _clean(prefix: str) -> str:
    if not prefix.strip():
        raise bad_input("The id is empty. Give its first letters, as planner list shows them.")
    return prefix.strip().lower()


def _starting(prefix: str, ids: Iterable[str]) -> list[str]:
    return sorted({id for id in ids if id.startswith(prefix)})
