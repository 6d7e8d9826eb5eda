"""Of an erased item's resources, only the names stay, by which clients are told to delete them."""

from collections.abc import Sequence

from msgspec.structs import replace

from vyre_planner.dav.account import RESOURCE, Account
from vyre_planner.dav.locks import Locks
from vyre_planner.host import Clock, Erasing, Gateway, Json, Record


async def erase(
    host: Erasing, gateway: Gateway, clock: Clock, locks: Locks, items: Sequence[str]
) -> list[str]:
    async with locks.everyone():
        of_items = {"content.item": list(items)}
        found = [*await _find(gateway, of_items), *await _find(gateway, of_items, deleted=True)]
        uids = list({record.data["content"]["uid"] for record in found})
        left_by_moves = {"content.uid": uids, "content.item": None}
        for person in {record.data["person"] for record in found if record.deleted is None}:
            account = Account(gateway, person)
            await account.load(clock.now())
            _blank(account, items, uids, clock.now())
            await account.save()
        for where in (left_by_moves, of_items) if found else ():
            await host.purge(await _find(gateway, where, deleted=True))
    return []


async def _find(gateway: Gateway, where: Json, deleted: bool = False) -> Sequence[Record]:
    return (await gateway.find(RESOURCE, where, deleted=deleted)).records


def _blank(account: Account, items: Sequence[str], uids: list[str], now: int) -> None:
    for uid in uids:
        for one in (*account.find("uid", uid), *account.find("uid", uid, deleted=True)):
            if one.item is None or one.item in items:
                wordless = replace(one, text="", rendering="", title="", list_name=None, item=None)
                account.delete(wordless, now)
