"""`email`: plain text over SMTP, under a Message-ID that is the same on every resend."""

from __future__ import annotations

import re
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.notify.channels.address import is_loopback
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.transport import Transport, Wire

if TYPE_CHECKING:
    import smtplib

_ADDRESS = re.compile(
    r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(\.[\w-]+)*", re.A
)
_HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", re.A)
_TLS_PORT = 465


class Mail(Transport, frozen=True):
    type = "email"
    secrets = ("password",)

    host: str
    to: str
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 587
    sender: str | None = msgspec.field(default=None, name="from")
    username: str | None = None
    password: str | None = None
    tls: Literal["starttls", "implicit", "none"] | None = None

    def check(self) -> None:
        if not _HOST.fullmatch(self.host):
            raise bad_input('The host is not a server\'s name. Give one like "smtp.example.org".')
        for address in (self.to, self.sender or self.to):
            if len(address) > 254 or not _ADDRESS.fullmatch(address):
                raise bad_input(
                    f'{quoted(address)} is not one address. Give one like "nurse@example.org".'
                )
        if bool(self.username) != bool(self.password):
            raise bad_input("A login has a username and a password. Give both, or neither.")
        if not f"{self.username}{self.password}".isascii():
            raise bad_input("The username and password must be ASCII. Use an app password.")
        if self.password and self._tls == "none" and not is_loopback(self.host):
            raise bad_input('The password would travel in the clear. Set tls to "starttls".')

    @property
    def _tls(self) -> str:
        usual = "none" if is_loopback(self.host) else "starttls"
        return self.tls or ("implicit" if self.port == _TLS_PORT else usual)

    async def send(self, message: Message, wire: Wire) -> Outcome:
        return await wire.in_thread(lambda: self._send(message, wire.timeout_s))

    def _send(self, message: Message, timeout_s: float) -> Outcome:
        import smtplib

        letter, went_out = self._letter(message), False
        try:
            with closing(self._connect(timeout_s)) as server:
                self._address(server)
                went_out = True
                code, words = server.data(letter)
                with suppress(OSError):
                    server.putcmd("quit")
                return _reply(code, words)
        except smtplib.SMTPResponseException as error:
            return _reply(error.smtp_code, error.smtp_error)
        except OSError as error:
            if went_out:
                return Outcome("ambiguous", f"no answer after the mail went out ({error})")
            # Other than a lost connection, smtplib's own errors mean no STARTTLS or no login.
            lost = isinstance(error, smtplib.SMTPServerDisconnected)
            if isinstance(error, smtplib.SMTPException) and not lost:
                return Outcome("permanent", str(error))
            return Outcome("transient", f"no connection ({error})")

    def _connect(self, timeout_s: float) -> smtplib.SMTP:
        import smtplib
        import socket
        import ssl

        # smtplib would ask DNS for this machine's name, with no time limit.
        ours = socket.gethostname()
        if self._tls == "implicit":
            trust = ssl.create_default_context()
            return smtplib.SMTP_SSL(self.host, self.port, ours, timeout=timeout_s, context=trust)
        return smtplib.SMTP(self.host, self.port, ours, timeout_s)

    def _address(self, server: smtplib.SMTP) -> None:
        import smtplib
        import ssl

        if self._tls == "starttls":
            server.starttls(context=ssl.create_default_context())
        server.ehlo_or_helo_if_needed()
        if self.username and self.password:
            server.login(self.username, self.password)
        for step, address in ((server.mail, self.sender or self.to), (server.rcpt, self.to)):
            code, words = step(address)
            if code // 100 != 2:
                raise smtplib.SMTPResponseException(code, words)

    def _letter(self, message: Message) -> bytes:
        from email.message import EmailMessage
        from email.policy import SMTP
        from email.utils import format_datetime

        letter = EmailMessage(SMTP.clone(cte_type="7bit"))
        letter["From"], letter["To"] = self.sender or self.to, self.to
        # The library decodes a title that looks like an encoded word, line breaks and all.
        letter["Subject"] = message.subject().replace("=?", "= ?")
        letter["Date"] = format_datetime(datetime.fromtimestamp(message.at_ms // 1000, UTC))
        letter["Message-ID"] = f"<{message.id}@vyre-planner.invalid>"
        letter["Auto-Submitted"] = "auto-generated"
        letter.set_content(message.text())
        return letter.as_bytes()


def _reply(code: int, words: bytes | str) -> Outcome:
    detail = f"SMTP {code} {words.decode(errors='replace') if isinstance(words, bytes) else words}"
    if code // 100 == 2:
        return Outcome("ok", detail)
    return Outcome("transient" if code // 100 == 4 else "permanent", detail)
