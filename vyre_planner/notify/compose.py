"""Deliveries that have passed the check, as the message that a channel sends."""

from vyre_planner.notify import links
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.config import Channel, State
from vyre_planner.notify.delivery import ANSWER, Delivery
from vyre_planner.notify.eligibility import RingStatus
from vyre_planner.notify.message import Message, Ring
from vyre_planner.notify.text import one_line
from vyre_planner.when.wall import local_of
from vyre_planner.when.zones import zone_of

_TITLE, _SUMMARY = 500, 200


def ring_of(
    delivery: Delivery, status: RingStatus, channel: Channel | None, link: str | None
) -> Ring:
    zone = zone_of((channel and channel.tz) or status.settings["timezone"])
    return Ring(
        key=delivery.key, item=delivery.item, firing=delivery.firing, kind=delivery.kind,
        title=(status.item["title"] or "")[:_TITLE],
        summary=one_line((status.item.get("body") or "")[: 2 * _SUMMARY], _SUMMARY),
        due=delivery.due, local_due=local_of(delivery.due * 1000, zone).isoformat(),
        ring=delivery.ring, missed=delivery.missed, link=link, stale_ms=status.stale_ms,
    )  # fmt: skip


def message_of(
    members: list[tuple[Delivery, RingStatus | None]],
    channel: Channel,
    state: State,
    url: str | None,
    now_ms: int,
) -> Message:
    first = members[0][0]
    rings = [
        ring_of(d, status, channel, url and links.link(url, state.link_key, d.id, status.stale_ms))
        for d, status in members
        if status
    ]
    return Message(
        id=first.message or "", person=channel.person, at_ms=now_ms, rings=tuple(rings), url=url,
        answered=first.key if first.ring == ANSWER else None, is_summary=first.summary,
        label=state.planner_label if channel.type == Push.type else channel.label,
    )  # fmt: skip
