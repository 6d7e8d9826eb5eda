"""How a send ended, and whether and when to try again."""

import errno
import random
from datetime import UTC
from typing import Literal

import msgspec

_TRANSIENT_STATUS = (408, 429, 502, 503, 504)
_LONGEST_WAIT_MS = 30 * 86_400_000
_SHORTAGES = (
    errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS, errno.EAGAIN, errno.ENOSPC,
    errno.EDQUOT,
)  # fmt: skip


class Outcome(msgspec.Struct, frozen=True):
    kind: Literal["ok", "transient", "ambiguous", "permanent", "withheld"]
    """`transient` surely did not arrive, and may next time. `ambiguous` may have arrived.
    `withheld` is no failure: the channel chose not to send it."""
    detail: str = ""
    """Goes in the audit, so it holds no secret."""
    retry_after_ms: int = 0
    status: int | None = None

    def may_retry(self, idempotent: bool) -> bool:
        return self.kind == "transient" or (self.kind == "ambiguous" and idempotent)

    def wait_ms(self, retries: int, base_ms: int, max_ms: int) -> int:
        """Full jitter, so that senders who failed together do not come back together."""
        return max(random.randint(1, min(max_ms, base_ms << retries)), self.retry_after_ms)


def shortage(error: BaseException) -> Outcome | None:
    """This machine's own lack of files, memory, processes or disk passes, so it is transient."""
    if isinstance(error, MemoryError):
        return Outcome("transient", "this machine is short of memory")
    if isinstance(error, OSError) and error.errno in _SHORTAGES:
        return Outcome("transient", f"this machine is short of resources ({error.strerror})")
    return None


def http_outcome(status: int, retry_after: str, now_ms: int) -> Outcome:
    detail = f"HTTP {status}"
    if 200 <= status < 300:
        return Outcome("ok", detail, status=status)
    if status in _TRANSIENT_STATUS or 500 <= status < 600:
        wait_ms = min(_retry_after_ms(retry_after.strip(), now_ms), _LONGEST_WAIT_MS)
        return Outcome(
            "transient" if status in _TRANSIENT_STATUS else "ambiguous", detail, wait_ms, status
        )
    if 300 <= status < 400:
        detail += ": redirects are not followed, so give the channel the final address"
    return Outcome("permanent", detail, status=status)


def _retry_after_ms(text: str, now_ms: int) -> int:
    from email.utils import parsedate_to_datetime

    try:
        if text.replace(".", "", 1).isdigit():
            return int(float(text[:15]) * 1000)
        moment = parsedate_to_datetime(text)
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000) - now_ms
    except (ValueError, OverflowError):
        return 0
