"""`apprise`: SMS and chat services. It cannot tell a refusal from an outage, so neither can we."""

from typing import Any

from vyre_planner.errors import bad_input, missing_extra
from vyre_planner.host import Json
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.transport import HIDDEN, Transport, Wire


class Apprise(Transport, frozen=True):
    type = "apprise"
    address_field = "url"

    url: str

    def check(self) -> None:
        self._service()

    def shown(self) -> Json:
        return {"url": f"{self.url.partition(':')[0]}://{HIDDEN}"}

    async def send(self, message: Message, wire: Wire) -> Outcome:
        def notify() -> bool:
            # Told that this is text, it escapes it for services that read HTML or Markdown.
            service, title = self._service(), message.subject()
            return bool(service.notify(message.text(), title, body_format="text"))

        if await wire.in_thread(notify):
            return Outcome("ok", "sent")
        return Outcome("ambiguous", "Apprise could not send it, and does not say why")

    def _service(self) -> Any:
        try:
            import apprise
        except ImportError:
            raise missing_extra("apprise", "An apprise channel") from None
        service = apprise.Apprise()
        if not service.add(self.url):
            raise bad_input(
                "Apprise does not take this url. Give one of its own, like "
                '"twilio://SID:TOKEN@FROM/TO".'
            )
        return service
