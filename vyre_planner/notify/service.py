"""The parts of a running delivery module, as its tools and its page are given them."""

from typing import NamedTuple

from vyre_planner.host import Context, Gateway
from vyre_planner.notify.config import Config
from vyre_planner.notify.worker import Worker


class Service(NamedTuple):
    context: Context
    gateway: Gateway
    config: Config
    """Read it at any time, and change it only while the worker is paused."""
    worker: Worker
