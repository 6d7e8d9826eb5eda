"""The Deck: the daemon's own web page, and the way to sign in to it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from starlette.routing import BaseRoute

    from kernel_stub import Kernel

__all__ = ["mount"]


def mount(kernel: "Kernel") -> list["BaseRoute"]:
    """The Deck's routes, for `kernel.serve(routes=...)`."""
    from vyre_planner.surfaces.deck import brief, files, setting_up, sign_in

    return [
        *sign_in.routes(kernel),
        *brief.routes(kernel),
        *setting_up.routes(kernel),
        *files.routes(),
    ]
