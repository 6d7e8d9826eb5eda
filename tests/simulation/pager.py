"""A type of channel that fails in each way that a channel can, at random."""

from vyre_planner.host import hookimpl
from vyre_planner.notify import Outcome, Transport


class Pagers:
    def __init__(self, random):
        self.random, self.trouble = random, 0.2
        self.received = {}
        """The ids of the messages that each ring arrived in."""

    def receive(self, message):
        kind = "ok"
        if self.random.random() < self.trouble:
            kind = self.random.choice(["transient", "transient", "ambiguous", "permanent"])
        if kind in ("ok", "ambiguous"):
            for ring in message.rings:
                self.received.setdefault((ring.key, ring.ring), set()).add(message.id)
        return Outcome(kind)

    @hookimpl
    def vyre_notify_channels(self):
        receive = self.receive

        class Pager(Transport, frozen=True):
            type = "pager"

            async def send(self, message, wire):
                return receive(message)

        return [Pager]
