"""Deliveries that have passed the check, as the message that a channel sends."""

from vyre_planner.host import OWNER, Context
from vyre_planner.model.ring_status import RingStatus
from vyre_planner.notify import links
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import ANSWER, Delivery
from vyre_planner.notify.eligibility import Statuses
from vyre_planner.notify.message import Message, Ring
from vyre_planner.notify.text import one_line
from vyre_planner.when.wall import local_of
from vyre_planner.when.zones import zone_of

_TITLE, _SUMMARY = 500, 200
# For a shared channel with no wording of its own: its readers may never have heard of the planner.
_SHARED_SUBJECT, _SHARED_TEXT = "{title}", "{title}\n{time}\n\n{body}\n\n{link}"


def ring_of(
    delivery: Delivery, status: RingStatus, channel: Channel | None, link: str | None
) -> Ring:
    zone, body = zone_of((channel and channel.tz) or status.timezone), status.body or ""
    local_start = None if status.start is None else local_of(status.start, zone).isoformat()
    return Ring(
        key=delivery.key, item=delivery.item, firing=delivery.firing, kind=delivery.kind,
        title=status.title[:_TITLE], summary=one_line(body[: 2 * _SUMMARY], _SUMMARY), body=body,
        due=delivery.due, local_due=local_of(delivery.due * 1000, zone).isoformat(),
        ring=delivery.ring, missed=delivery.missed, link=link, stale_ms=status.stale_ms,
        where=status.where, meta=status.meta, early=status.early, start=status.start,
        local_start=status.date or local_start, clock=status.clock,
    )  # fmt: skip


def message_of(
    deliveries: list[Delivery],
    statuses: Statuses,
    channel: Channel,
    config: Config,
    context: Context,
) -> Message:
    """The deliveries are all one person's."""
    first, url, key = deliveries[0], context.url, config.state.link_key
    person = (first.person or OWNER) if channel.shared else channel.person
    is_push = channel.type == Push.type
    rings = tuple(
        ring_of(d, status, channel, url and links.link(url, key, d.id, status.stale_ms))
        for d in deliveries
        if (status := statuses.get(d.id))
    )
    return Message(
        id=first.message or "", person=person, at_ms=context.clock.now(), rings=rings, url=url,
        answered=first.key if first.ring == ANSWER else None, answer=first.answer,
        is_summary=first.summary,
        label=config.state.shows_titles(channel.member) if is_push else channel.label,
        subject_template=channel.subject or (_SHARED_SUBJECT if channel.shared else None),
        text_template=channel.template or (_SHARED_TEXT if channel.shared else None),
        contact=(config.contact(person) or {}) if channel.shared else {},
    )  # fmt: skip


def notice_of(id: str, words: str, channel: Channel, context: Context) -> Message:
    """A message that is no ring: a test, or a warning."""
    now_ms = context.clock.now()
    return Message(id=id, person=channel.person, at_ms=now_ms, notice=words, url=context.url)
