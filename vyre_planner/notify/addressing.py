"""From one ring to its deliveries: one for each channel of each person that it goes to.

A delivery's id comes from its ring and its address, so addressing a ring twice gives the same ids.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from vyre_planner.host import OWNER, Json
from vyre_planner.model.actor import PERSON
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import ANSWER, Delivery, State, id_of
from vyre_planner.notify.text import folded

_ENDINGS = {"done": "Done", "snooze": "Snoozed"}


def unaddressed(ring: Json, at_ms: int) -> Delivery:
    """A ring, shaped like `planner.fired`, as a delivery to no one yet."""
    return Delivery(
        id=id_of(ring["firing"], ring["ring"]), key=ring["key"], item=ring["item"],
        firing=ring["firing"], kind=ring["kind"], due=ring["due"], ring=ring["ring"],
        missed=bool(ring["missed"]), since=at_ms, next_attempt=at_ms, state=State.PENDING,
    )  # fmt: skip


def _copy(ring: Delivery, id: str, person: str | None, channel: str | None) -> Delivery:
    return Delivery(
        id=id, key=ring.key, item=ring.item, firing=ring.firing, kind=ring.kind, due=ring.due,
        ring=ring.ring, missed=ring.missed, person=person, channel=channel, since=ring.since,
        next_attempt=ring.since, state=State.PENDING,
    )  # fmt: skip


def on_channel(ring: Delivery, channel: Channel, person: str = OWNER) -> Delivery:
    """`person` matters only on a shared channel. Any other has its own."""
    about = ring.key if ring.ring == ANSWER else ring.firing
    if channel.shared:
        id = id_of(about, ring.ring, channel.name, folded(person))
        return _copy(ring, id, person, channel.name)
    return _copy(ring, id_of(about, ring.ring, channel.name), channel.person, channel.name)


def recipients(to: Sequence[str], role: str | None, ring: int) -> list[str | None]:
    """The people and roles that this ring goes to. None is the owner in person."""
    first = [None if folded(name) == OWNER else name for name in to or [OWNER]]
    if role is None:
        return first
    # A round that takes over a ladder has a role at its first ring, which is news to all.
    return [*first, role] if ring == 1 else [role]


def to_recipient(ring: Delivery, name: str | None, config: Config) -> list[Delivery]:
    """To whoever the name stands for now. With no one to reach, one delivery has no channel."""
    role = config.role(name)
    ways = [(person, channel) for person in role.people for channel in config.channels_of(person)]
    if any(channel.enabled for _, channel in ways):
        found = [on_channel(ring, channel, person) for person, channel in ways]
    else:
        id = id_of(ring.firing, ring.ring, "", folded(name or ""))
        found = [_copy(ring, id, None if role.version else role.role, None)]
    for delivery in found:
        delivery.role, delivery.role_version = name, role.version
        if delivery.person and config.is_member(delivery.person):
            delivery.member = folded(delivery.person)
    return found


def word_of_answer(ack: Json, at_ms: int, channel: Channel) -> Delivery:
    """For a device that may be showing the ring that `planner.acked` has ended."""
    answer = unaddressed(ack | {"kind": "answer", "ring": ANSWER, "missed": False}, at_ms)
    return replace(on_channel(answer, channel), answer=_ending(ack, channel.person))


def _ending(ack: Json, reader: str) -> str | None:
    words, who = _ENDINGS.get(ack["action"], "No longer ringing"), who_answered(ack["by"])
    if who and ack["action"] in _ENDINGS and folded(who) != folded(reader):
        return f"{words} by {who}"
    return None if ack["action"] == "done" else words


def who_answered(by: str | None) -> str | None:
    """An answer's `by` as a person's or an agent's name. None for the planner itself."""
    if by is None or by == "planner":
        return None
    return OWNER if by in PERSON else by.removeprefix("person:")


def purpose(delivery: Delivery) -> str:
    """As the audit gives it."""
    if delivery.ring == ANSWER:
        return f"word of the answer, to {delivery.channel}"
    what = "the fallback" if delivery.fallback else f"ring {delivery.ring}"
    names = {folded(name): name for name in (delivery.person, delivery.role) if name}
    whom = f" to {' as '.join(names.values())}" if names else ""
    return what + whom + (f" on {delivery.channel}" if delivery.channel else "")
