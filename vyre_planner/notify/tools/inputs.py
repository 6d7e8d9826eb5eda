"""What each tool takes. A model's docstring is its tool's description."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from vyre_planner.when.wall import DAY, MINUTE


def _tidy(text: str) -> str:
    words = " ".join(text.split())
    if not words or not words.isprintable():
        raise ValueError("Give some text, with no control characters")
    return words


Name = Annotated[str, Field(max_length=80), AfterValidator(_tidy)]
Id = Annotated[str, Field(max_length=200), AfterValidator(lambda id: id.strip().lower())]
Everyone = Annotated[bool | None, Field(description="Also members' own items. The owner's only.")]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class ModuleConfig(Strict):
    automatic: bool = True
    """False leaves all sending to `notify.run`."""


class Settings(Strict):
    """Change any of the delivery settings, and read them all. Null restores a default."""

    enabled: bool | None = None
    max_attempts: int | None = Field(None, ge=1, le=1000)
    backoff_base_ms: int | None = Field(None, ge=1, le=DAY)
    backoff_max_ms: int | None = Field(None, ge=1, le=7 * DAY)
    budget: int | None = Field(None, ge=1, le=1_000_000)
    concurrency: int | None = Field(None, ge=1, le=256)
    timeout_ms: int | None = Field(None, ge=1, le=10 * MINUTE)
    fallback: Name | None = None


class SetChannel(Strict):
    """Add a channel, or change the given fields of one. Its `type` has more fields of its own."""

    model_config = ConfigDict(extra="allow")

    name: Name
    type: Name | None = None
    person: Name | None = None
    enabled: bool | None = None
    label: bool | None = None
    idempotent: bool | None = None
    approved: bool | None = None
    tz: str | None = None
    subject: str | None = Field(None, max_length=200)
    template: str | None = Field(None, max_length=10_000)
    shared: bool | None = None
    device: Name | None = None


class ListChannels(Strict):
    """List the channels, with their secrets hidden."""


class RemoveChannel(Strict):
    """Remove a channel. What waits for it is skipped."""

    name: Name


class TestChannel(Strict):
    """Send a test message through a channel now. On a shared one, it goes to `person`."""

    name: Name
    person: Name | None = None


class SetRole(Strict):
    """Say who holds a role. Its waiting rings pass to them."""

    role: Name
    people: list[Name] = Field(max_length=1000)


class ListRoles(Strict):
    """List the roles and who holds each."""


class CheckRecipients(Strict):
    """Warn of each of these people and roles that a ring would not reach."""

    names: list[Annotated[str, Field(max_length=200)]] = Field(max_length=10_000)


class RecipientNames(Strict):
    """List the roles, and the people who have a channel and are not members."""


class RolesOf(Strict):
    """List the roles that a person holds, in lower case."""

    person: Name


class Through(Strict):
    type: Literal["stdout", "log", "exec", "reply"]
    path: str | None = None
    command: str | None = None


class Run(Strict):
    """Make one pass now, and wait for it and for any send in flight.

    `through` also sends what is ringing through a channel that is not saved, once for each ring,
    even with delivery off. Its type `reply` puts the messages in the answer.
    """

    through: Through | None = None
    max_attempts: int | None = Field(None, ge=1, le=1000)


class Deliveries(Strict):
    """List the newest `limit` deliveries, oldest first."""

    state: Literal["pending", "delivered", "failed", "skipped", "expired"] | None = None
    item: Id | None = None
    limit: int = Field(10_000, ge=1, le=10_000)
    everyone: Everyone = None


class Redrive(Strict):
    """Queue a failed delivery again. The note goes in the audit."""

    delivery: Id
    note: Annotated[str, Field(max_length=1000), AfterValidator(_tidy)]


class Dismiss(Strict):
    """Give a failed delivery up, so that it no longer counts as a problem."""

    delivery: Id


class Audit(Strict):
    """Read the audit, oldest first. To read on, give the last row's `id` as `after`."""

    item: Id | None = None
    after: int | None = Field(None, ge=0, lt=2**62)
    limit: int = Field(1000, ge=1, le=1_000_000)
    everyone: Everyone = None


class Status(Strict):
    """Count deliveries by state, and say whether delivery has stalled."""


class Fallback(Strict):
    """Send a fallback message that waits for approval. The Gate calls this."""

    delivery: Id


class PushSettings(Strict):
    """Say whether a Web Push may carry the item's title, and read the setting."""

    planner_label: bool | None = None


class PushKey(Strict):
    """Give the VAPID public key that a browser subscribes with."""


class Keys(Strict):
    p256dh: str = Field(max_length=200)
    auth: str = Field(max_length=200)


class Unsubscribe(Strict):
    """Stop pushing to a browser's subscription."""

    endpoint: str = Field(max_length=4000)
    keys: Keys | None = None
    expiration_time: float | None = Field(None, alias="expirationTime")


class Subscribe(Unsubscribe):
    """Push rings to a browser's subscription, as its `toJSON()` gives it, until its token ends."""

    keys: Keys
    name: Name | None = Field(None, description="What to call this device.")
