"""What each tool takes. A model's docstring describes its tool, to people and to agents."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.json_schema import SkipJsonSchema

from vyre_planner.model.fields import SetBy, Table
from vyre_planner.model.item import FIELDS
from vyre_planner.model.settings import SETTINGS

Time = int | float | str | None
_A_WEEK: dict[str, Any] = {"minimum": 1, "maximum": 10_080}


def _doc(text: str) -> Any:
    return Field(description=text)


Round = Annotated[int | str | None, _doc('One round of a repeat: its `round`, or "thursday".')]
Revision = Annotated[int | None, _doc("Refuse if it has changed since.")]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class As(Strict):
    source: Annotated[str, _doc('An agent\'s source, such as "mcp" or "agent:kit".')]
    name: Annotated[str | None, _doc("Its name, as `added_by` shows it.")] = None


class Call(Strict):
    as_: Annotated[
        As | None, Field(alias="as", description="Apply this agent's rules. The person's only.")
    ] = None
    everyone: Annotated[bool | None, _doc("Reach the members' items too. The owner's only.")] = None


def _model_of(name: str, table: Table, base: type[Call]) -> type[Call]:
    """An input model with each field of the table that a caller can set, all optional."""
    fields: dict[str, Any] = {
        name: (
            field.value.takes | None,
            Field(None, description=field.doc, json_schema_extra=dict(field.value.schema)),
        )
        for name, field in table.items()
        if field.set_by is not SetBy.PLANNER
    }
    return create_model(name, __base__=base, **fields)


class _TimeInputs(Call):
    in_ms: Annotated[int | None, _doc("When, as ms from now.")] = None
    due: Annotated[Time, _doc("A todo's date, with or without a time.")] = None
    done_at: Annotated[int | None, _doc("With state: when it was finished. The person's.")] = None


if TYPE_CHECKING:  # A type checker cannot follow a base class that is made at run time.
    ItemFields = Call
    SettingsFields = Call
else:
    ItemFields = _model_of("ItemFields", FIELDS, _TimeInputs)
    SettingsFields = _model_of("SettingsFields", SETTINGS, Call)


class Add(ItemFields):
    """Add an alarm, timer, reminder, todo, note, event or job, from words, fields or both.

    Fields win over the words. A time that cannot be placed is refused, never guessed.
    """

    text: Annotated[str | None, _doc('Words, such as "alarm 7am on weekdays".')] = None
    idempotency_key: Annotated[
        str | None, Field(max_length=500, description="A repeated key returns the first item.")
    ] = None

    created: Annotated[int | None, _doc("When it was first made. The person's.")] = None
    typed_at: Annotated[int | None, _doc("Read its times as of this UTC ms.")] = None

    # `planner.parse` answers with these too, and its answer can be sent here as it is.
    duration: SkipJsonSchema[int | None] = None
    next: SkipJsonSchema[Any] = None
    repeat_text: SkipJsonSchema[str | None] = None
    ambiguous: SkipJsonSchema[bool | None] = None
    reason: SkipJsonSchema[str | None] = None


class Update(ItemFields):
    """Change an item's fields. null clears one, and state "open" reopens the item."""

    item: Annotated[str, _doc("The item's id.")]
    once: Annotated[bool | None, _doc("Move only a repeat's next round.")] = None
    round: Round = None
    following: Annotated[bool | None, _doc("With round: the later rounds too.")] = None
    reset: Annotated[bool | None, _doc("With round: undo its move or skip.")] = None
    revision: Revision = None
    extend_ms: Annotated[int | None, Field(ge=1, description="Lengthens a timer.")] = None
    clear: Annotated[
        list[str] | None, _doc("Fields to unset. With it, a null is a field not given.")
    ] = None


class Get(Call):
    """Read one item with its newest firings, by its id, a firing's id or a ring key."""

    item: Annotated[str | None, _doc("An item's id.")] = None
    firing: Annotated[str | None, _doc("A firing's id.")] = None
    key: Annotated[str | None, _doc("A ring key, planner-ITEM-DUE.")] = None


class Answer(Get):
    round: Round = None
    by: Annotated[
        str | None,
        Field(max_length=200, description="Whom to credit. The person's only."),
    ] = None


class Done(Answer):
    """Finish a one-off or a todo. On any other repeat, answer the round that is ringing."""

    skip: Annotated[bool, _doc("Skip the round, by default a repeat's next.")] = False


class Dismiss(Done):
    """End a ring. A one-off is cancelled with it; a todo or a repeat stays open."""

    keep: Annotated[bool, _doc("Leave a one-off open.")] = False


class Snooze(Answer):
    """End a ring, and ring again later. A repeat's later rounds stay as they are."""

    minutes: Annotated[
        int | None, Field(description="The default is 9.", json_schema_extra=_A_WEEK)
    ] = None
    until: Annotated[Time, _doc("In place of minutes: a time, as for `at`.")] = None


class Undo(Get):
    """Take back a done or a dismiss. A ring that is still owed returns under a new key."""


class Delete(Call):
    """Delete an item and its subtasks, or restore them within 30 days."""

    item: Annotated[str, _doc("The item's id.")]
    restore: bool = False
    erase: Annotated[bool, _doc("Remove its words at once, from the log too. No undo.")] = False
    revision: Revision = None


class Ringing(Call):
    """List the rings that no one has answered."""

    cursor: Annotated[bool, _doc("Answer with {ringing, last_event}.")] = False


class Upcoming(Call):
    """List every ring expected in the coming hours, each round of a repeat included."""

    hours: Annotated[float, Field(ge=1, le=72)] = 48


class Agenda(Call):
    """What is on in a span (today by default), with the todos that are due or overdue."""

    from_: Annotated[
        Time, Field(alias="from", description="The start: a date, or a time as for `at`.")
    ] = None
    to: Annotated[Time, _doc("The end, at most 400 days on. A date is included.")] = None
    busy: Annotated[bool, _doc("Answer with busy times only.")] = False
    free: Annotated[
        int | None, Field(ge=1, le=1440, description="Answer with gaps of so many minutes.")
    ] = None
    next: Annotated[
        int | None, Field(ge=1, le=100, description="Answer with the next so many entries.")
    ] = None


class Parse(Call):
    """Show what some words would add, without adding anything."""

    text: str
    kind: Annotated[str | None, _doc("A hint, so that no lead word is needed.")] = None
    now: Annotated[int | str | None, _doc("UTC ms. The default is the present.")] = None
    tz: str | None = None


class Settings(SettingsFields):
    """Read the settings, and change any that are given. Only the person changes them."""


class Sync(Call):
    """Sync every connected calendar now."""


class CreateEvent(Call):
    """Create an event, here or on a connected account. An invite waits for approval."""

    title: str
    start: Annotated[int | float | str, _doc("A time, as for `at`.")]
    end: Annotated[Time, _doc("An hour after the start by default.")] = None
    where: str | None = None
    rrule: Annotated[str | None, _doc("An RFC 5545 rule.")] = None
    url: str | None = None
    attendees: Annotated[
        Annotated[list[str], Field(max_length=200)] | str | None,
        _doc("One e-mail address to invite, or several."),
    ] = None
    account: Annotated[str | None, _doc("The name of a connected calendar.")] = None
    tz: str | None = None
    why: Annotated[str | None, Field(max_length=2000, description="Shown at the Gate.")] = None
    project: str | None = None
    thread: str | None = None


def given_in(input: BaseModel, *but: str) -> dict[str, Any]:
    """The fields that the caller gave, a null among them."""
    fields = input.__dict__
    return {
        name: fields[name]
        for name in input.model_fields_set
        if name not in ("as_", "everyone", *but)
    }
