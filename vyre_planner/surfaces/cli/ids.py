"""Ids as people type them: any prefix that names one thing."""

from collections.abc import Collection, Iterable, Iterator, Sequence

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


def item_ids(space: Space, prefixes: Sequence[str], also: Collection[str] = ()) -> list[str]:
    """Each item's whole id, be it open, finished or deleted. `also` are more ids to choose from."""
    starts = [_clean(prefix) for prefix in prefixes]
    found = {start: _starting(start, also) for start in starts if len(start) < _FULL}
    unsure = list(found)
    for scope in (_OPEN, _ALL, DELETED):
        known = [item["id"] for item in items(space, scope)] if unsure else []
        for start in unsure:
            found[start] += _starting(start, known)
        # Four letters rarely start two ids, so one match is enough: skip the finished items.
        unsure = [start for start in unsure if not found[start] or len(start) < SHORT]
    see = "planner list --all"
    return [one_of(one, found[one], "item", see) if one in found else one for one in starts]


def item_id(space: Space, prefix: str, also: Collection[str] = ()) -> str:
    return item_ids(space, [prefix], also)[0]


def targets(space: Space, given: Sequence[str]) -> list[Json]:
    """For each, `{item}`, `{firing}` or `{key}`, whichever was typed."""
    starts = [_clean(one) for one in given]
    prefixes = [one for one in starts if len(one) < _FULL and not one.startswith("planner-")]
    rings = space.call("planner.ringing") if prefixes else []
    firings = [ring["firing"] for ring in rings]
    # A connected calendar's event rings, but is in no list of items.
    whole = item_ids(space, prefixes, [*firings, *(ring["item"] for ring in rings)])
    id_of = dict(zip(prefixes, whole, strict=True))

    def target_of(start: str) -> Json:
        if start.startswith("planner-"):
            return {"key": start}
        if start in id_of:
            return {"firing" if id_of[start] in firings else "item": id_of[start]}
        return {"firing" if _is_firing(space, start) else "item": start}

    return [target_of(start) for start in starts]


def target(space: Space, given: str) -> Json:
    return targets(space, [given])[0]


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
