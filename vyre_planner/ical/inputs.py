"""The inputs of the connector's tools."""

from pydantic import BaseModel, ConfigDict, Field


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Connect(Input):
    """Connect a calendar and sync it: a file's path, an https or webcal address, or a CalDAV
    server. A name already in use gets the new address and password."""

    name: str
    url: str = Field(max_length=8000, repr=False)
    username: str | None = Field(None, max_length=1000)
    password: str | None = Field(None, max_length=1000, repr=False)
    ring: bool = Field(True, description="False shows its events in the agenda only.")
    alarms: bool = Field(False, description="Ring at each event's own alarms, if it has any.")
    email: str | None = Field(
        None, max_length=320, description="The person's. A meeting that it declined does not ring."
    )
    encoding: str | None = Field(None, max_length=40, description='Such as "latin-1".')


class Accounts(Input):
    """List the connected calendars, without their addresses or passwords."""


class Disconnect(Input):
    """Disconnect a calendar and remove its events."""

    name: str


class Sync(Input):
    """Sync one connected calendar now, or all of them."""

    account: str | None = None


class Create(Input):
    """Create an event on a CalDAV account. One with attendees waits for the person's approval."""

    title: str = Field(max_length=500)
    start: int | str = Field(description="UTC ms, ISO 8601, or words. A date alone is all day.")
    end: int | str | None = Field(None, description="An hour after the start by default.")
    where: str | None = Field(None, max_length=2000)
    rrule: str | None = Field(None, max_length=4000, description='Such as "FREQ=WEEKLY;COUNT=4".')
    url: str | None = Field(None, max_length=2000)
    attendees: list[str] | None = Field(None, max_length=100, description="Email addresses.")
    account: str | None = None
    tz: str | None = None
    why: str | None = Field(None, max_length=2000, description="Shown to the person who approves.")
    project: str | None = None
    thread: str | None = None


class Import(Input):
    """Make todos and own events from iCalendar text. Importing twice adds nothing."""

    text: str


class ImportFile(Input):
    """Import iCalendar, a JSON export, Todoist, Google Tasks, TickTick, Taskwarrior or todo.txt.

    While the answer has `upload`, call again with that. Importing twice adds nothing.
    """

    data: str | None = Field(None, repr=False, description="The file, or its next part, in base64.")
    more: bool = Field(False, description="More parts follow. The options go with the last.")
    upload: str | None = Field(None, description="From the answer before.")
    name: str | None = Field(None, max_length=1000, description="The file's name.")
    format: str | None = Field(None, description="By default it is told from the file.")
    list: str | None = Field(None, description="Put everything in this list.")
    encoding: str | None = Field(None, max_length=40, description='Such as "latin-1".')
    dry_run: bool = Field(False, description="Count what would happen, and change nothing.")


class Export(Input):
    """Write todos, reminders, alarms and own events as iCalendar."""

    paged: bool = Field(False, description="Answer with a part of the text, and `next`.")
    after: str | None = Field(None, max_length=20_000, description="The `next` of the part before.")


class Feed(Input):
    """Give the secret address at which the daemon serves the export, making one if need be."""

    revoke: bool = Field(False, description="End the address. The next one will differ.")
