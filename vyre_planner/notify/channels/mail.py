"""`email`: plain text over SMTP, under a Message-ID that is the same on every resend."""

from __future__ import annotations

import re
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.host import Json
from vyre_planner.notify.channels.address import is_loopback, is_public_name
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.text import UNSAFE
from vyre_planner.notify.transport import Transport, Wire

if TYPE_CHECKING:
    import smtplib
    from email.headerregistry import Address

_ADDRESS = re.compile(
    r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(\.[\w-]+)*", re.A
)
_HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", re.A)
_NAMED = re.compile(r"([^<>]*)<([^<>]*)>")
_TLS_PORT = 465


def _name_and_address(mailbox: str) -> tuple[str, str]:
    """Of "desk@example.org", or of "Clinic <desk@example.org>"."""
    named = _NAMED.fullmatch(mailbox)
    return (named[1].strip().strip('"'), named[2].strip()) if named else ("", mailbox)


def _check_mailbox(mailbox: str) -> None:
    name, address = _name_and_address(mailbox)
    if max(len(name), len(address)) > 254 or UNSAFE.search(name) or not _ADDRESS.fullmatch(address):
        raise bad_input(
            f'{quoted(mailbox)} is not one address. Give one like "nurse@example.org" or '
            '"Clinic <desk@example.org>".'
        )


def _as_text(words: str) -> str:
    """The library decodes what looks like an encoded word, line breaks and all."""
    return words.replace("=?", "= ?")


def _header_of(mailbox: str) -> Address:
    from email.headerregistry import Address

    name, address = _name_and_address(mailbox)
    user, _, domain = address.rpartition("@")
    return Address(_as_text(name), user, domain)


class Mail(Transport, frozen=True):
    type = "email"
    secrets = ("password",)
    address_field = "to"

    host: str
    to: str = "{email}"
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 587
    sender: str | None = msgspec.field(default=None, name="from")
    username: str | None = None
    password: str | None = None
    tls: Literal["starttls", "implicit", "none"] | None = None
    reply_to: str | None = None

    def __post_init__(self) -> None:
        if self.sender is None and "{email}" in self.to.lower():
            raise ValueError("give `to`, or give `from` to mail each person at their own address")

    def check(self) -> None:
        if not _HOST.fullmatch(self.host):
            raise bad_input('The host is not a server\'s name. Give one like "smtp.example.org".')
        for mailbox in (self.to, self.sender, self.reply_to):
            if mailbox is not None:
                _check_mailbox(mailbox)
        if bool(self.username) != bool(self.password):
            raise bad_input("A login has a username and a password. Give both, or neither.")
        if not f"{self.username}{self.password}".isascii():
            raise bad_input("The username and password must be ASCII. Use an app password.")
        if self.password and self._tls == "none" and not is_loopback(self.host):
            raise bad_input('The password would travel in the clear. Set tls to "starttls".')

    def shown(self) -> Json:
        return {k: v for k, v in super().shown().items() if v or k != "reply_to"}

    @property
    def _tls(self) -> str:
        usual = "none" if is_loopback(self.host) else "starttls"
        return self.tls or ("implicit" if self.port == _TLS_PORT else usual)

    async def send(self, message: Message, wire: Wire) -> Outcome:
        _check_mailbox(self.to)  # It may be a person's own, which was not checked with the channel.
        return await wire.in_thread(lambda: self._send(message, wire.timeout_s))

    def _send(self, message: Message, timeout_s: float) -> Outcome:
        import smtplib

        letter, went_out = self._letter(message), False
        try:
            with closing(self._connect(timeout_s)) as server:
                self._open_envelope(server)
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

        # Given no name, smtplib would ask DNS for this machine's, with no time limit.
        ours = socket.gethostname()
        if self._tls == "implicit":
            trust = ssl.create_default_context()
            return smtplib.SMTP_SSL(self.host, self.port, ours, timeout=timeout_s, context=trust)
        return smtplib.SMTP(self.host, self.port, ours, timeout_s)

    def _open_envelope(self, server: smtplib.SMTP) -> None:
        import smtplib
        import ssl

        if server.sock and not is_public_name(server.local_hostname):
            # RFC 5321: EHLO gives a full name, or else the connection's own address.
            ours = server.sock.getsockname()[0].partition("%")[0]
            server.local_hostname = f"[IPv6:{ours}]" if ":" in ours else f"[{ours}]"
        if self._tls == "starttls":
            server.starttls(context=ssl.create_default_context())
        server.ehlo_or_helo_if_needed()
        if self.username and self.password:
            server.login(self.username, self.password)
        for step, mailbox in ((server.mail, self.sender or self.to), (server.rcpt, self.to)):
            code, words = step(_name_and_address(mailbox)[1])
            if code // 100 != 2:
                raise smtplib.SMTPResponseException(code, words)

    def _letter(self, message: Message) -> bytes:
        from email.message import EmailMessage
        from email.policy import SMTP
        from email.utils import format_datetime

        letter = EmailMessage(SMTP.clone(cte_type="7bit"))
        letter["From"], letter["To"] = _header_of(self.sender or self.to), _header_of(self.to)
        if self.reply_to:
            letter["Reply-To"] = _header_of(self.reply_to)
        letter["Subject"] = _as_text(message.subject())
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
