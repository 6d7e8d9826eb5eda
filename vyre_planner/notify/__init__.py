"""Delivery: each ring reaches each channel at least once, or ends in a state that says why not.

A plugin adds a type of channel with the hook `vyre_notify_channels` and the names listed here.
"""

from vyre_planner.notify.message import Message, Ring
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.transport import Transport, Wire

__all__ = ["Message", "Outcome", "Ring", "Transport", "Wire"]
