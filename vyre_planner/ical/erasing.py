"""An import forgets what a file said of an erased item. Importing that file again adds it anew."""

from collections.abc import Sequence

from vyre_planner.host import Erasing, Gateway, Json, Record, purge_where
from vyre_planner.ical.importing import LINK_TYPE


async def erase(host: Erasing, gateway: Gateway, items: Sequence[str]) -> list[str]:
    erased = set(items)

    async def emptied(links: Sequence[Record]) -> list[Record]:
        concerned = [one for one in links if not erased.isdisjoint(one.data["items"].values())]
        whole = [one for one in concerned if erased.issuperset(one.data["items"].values())]
        for link in concerned:
            if link not in whole:
                transaction = gateway.transaction()
                transaction.update(LINK_TYPE, link.id, _without(link.data, erased))
                await gateway.save(transaction)
        return whole

    await purge_where(host, gateway, LINK_TYPE, emptied)
    return []


def _without(link: Json, erased: set[str]) -> Json:
    """Of a UID that is several items."""
    gone = {name for name, id in link["items"].items() if id in erased}

    def rest(by_name: Json) -> Json:
        return {name: value for name, value in by_name.items() if name not in gone}

    changes = {"items": rest(link["items"]), "said": rest(link["said"])}
    if versions := link.get("versions"):
        changes["versions"] = versions | {"waiting": rest(versions.get("waiting", {}))}
    return changes
