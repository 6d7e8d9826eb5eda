"""The types of channel that ship with the module, and the building of one from its fields."""

import difflib
from collections.abc import Iterable

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.host import Json
from vyre_planner.notify.channels.address import SAMPLE_CONTACT, filled_in
from vyre_planner.notify.channels.apprise import Apprise
from vyre_planner.notify.channels.command import Command
from vyre_planner.notify.channels.lines import Log, Stdout
from vyre_planner.notify.channels.mail import Mail
from vyre_planner.notify.channels.ntfy import Ntfy
from vyre_planner.notify.channels.webhook import Webhook
from vyre_planner.notify.transport import Transport

BUILT_IN: tuple[type[Transport], ...] = (Stdout, Log, Command, Webhook, Ntfy, Mail, Apprise)


def checked(kind: type[Transport], fields: Json, others: Iterable[str] = ()) -> Transport:
    """The transport with these fields, or their refusal. `others` are the caller's own fields."""
    known = kind.__struct_encode_fields__
    for name in fields.keys() - known:
        (nearest,) = difflib.get_close_matches(name.lower(), [*known, *others, "type"], 1, 0)
        raise bad_input(
            f"{quoted(name)} is not a field of {kind.type}. Did you mean {quoted(nearest)}?"
        )
    try:
        transport = msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise bad_input(
            f"This {kind.type} channel is not right: {error}. Its fields are {', '.join(known)}."
        ) from None
    filled_in(transport, SAMPLE_CONTACT).check()
    return transport
