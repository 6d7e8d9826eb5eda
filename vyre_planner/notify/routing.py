"""Who gets a ring. A delivery's id comes from its ring and channel, so routing twice adds none."""

from collections.abc import Iterable

from msgspec.structs import replace

from vyre_planner.host import Json
from vyre_planner.notify.delivery import ANSWER, OWNER, Delivery, id_of
from vyre_planner.notify.directory import Channel, Directory
from vyre_planner.notify.ledger import Ledger


def unaddressed(ring: Json, at_ms: int) -> Delivery:
    """A ring, shaped like `planner.fired`, as a delivery to no one yet."""
    return Delivery(
        id=id_of(ring["firing"], ring["ring"]), key=ring["key"], item=ring["item"],
        firing=ring["firing"], kind=ring["kind"], due=ring["due"], ring=ring["ring"],
        missed=bool(ring["missed"]), role=ring.get("role"), since=at_ms, next_attempt=at_ms,
        state="pending",
    )  # fmt: skip


def addressed(ring: Delivery, channel: Channel, role: str | None = None) -> Delivery:
    return Delivery(
        id=id_of(ring.key if ring.ring == ANSWER else ring.firing, ring.ring, channel.name),
        key=ring.key, item=ring.item, firing=ring.firing, kind=ring.kind, due=ring.due,
        ring=ring.ring, missed=ring.missed, role=role, person=channel.person, channel=channel.name,
        since=ring.since, next_attempt=ring.since, state="pending",
    )  # fmt: skip


def to_owner(ring: Delivery, directory: Directory) -> list[Delivery]:
    return [addressed(ring, channel) for channel in directory.channels_of(OWNER)]


def to_role(ring: Delivery, directory: Directory) -> list[Delivery]:
    """To whoever holds the ring's role now. With no one to reach, one delivery has no channel."""
    role = directory.role(ring.role or "")
    channels = [channel for person in role.people for channel in directory.channels_of(person)]
    if not any(channel.enabled for channel in channels):
        nowhere = addressed(ring, Channel(name="", type=""), ring.role)
        return [replace(nowhere, channel=None, person=None)]
    return [replace(addressed(ring, c, ring.role), role_version=role.version) for c in channels]


def routes(ring: Delivery, directory: Directory) -> list[Delivery]:
    # A round that takes over a ladder starts at ring 1 with a role, and is news to its owner too.
    owners = to_owner(ring, directory) if not ring.role or ring.ring == 1 else []
    return owners + (to_role(ring, directory) if ring.role else [])


def no_one(delivery: Delivery) -> str:
    return f"no one with an enabled channel holds the role {delivery.role}"


def admit(ledger: Ledger, wanted: Iterable[Delivery], known: dict[str, Delivery]) -> None:
    """Queue those of `wanted` that are not `known`, and make them so."""
    for delivery in wanted:
        if known.setdefault(delivery.id, delivery) is not delivery:
            continue
        ledger.add(delivery, _purpose(delivery))
        if delivery.channel is None:
            ledger.note(delivery, "failed", no_one(delivery))


def _purpose(delivery: Delivery) -> str:
    if delivery.ring == ANSWER:
        return f"word of the answer, to {delivery.channel}"
    what = "the fallback" if delivery.fallback else f"ring {delivery.ring}"
    whom = " as ".join(filter(None, (delivery.person, delivery.role)))
    return f"{what} to {whom}" + (f" on {delivery.channel}" if delivery.channel else "")


async def hand_over(ledger: Ledger, directory: Directory, waiting: Delivery, now_ms: int) -> None:
    """Give a waiting ring to those who have come to hold its role."""
    wanted = to_role(replace(waiting, since=now_ms), directory)
    known = await ledger.known([delivery.id for delivery in wanted])
    for new in wanted:
        old = known.get(new.id)
        if old and old.state == "skipped" and old.role_version != new.role_version:
            old.person, old.next_attempt, old.error = new.person, now_ms, None
            old.leave_message()
            ledger.note(old, "created", _purpose(old))
        if old and old.state == "pending":
            old.role_version = new.role_version
    admit(ledger, wanted, known)
