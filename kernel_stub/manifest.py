"""The manifest's schema: what a module or Kit offers, and what it needs. Public and versioned."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from kernel_stub.errors import ConfigError, KernelError
from kernel_stub.hooks import HOST_VERSION

# Names reach SQL as text, so their letters are limited here and nowhere else.
Name = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9_-]{0,63}\Z")]
FieldPath = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9_.-]{0,127}\Z")]


class Part(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class FieldSpec(Part):
    type: Literal["text", "number", "boolean", "datetime", "json", "link"]
    required: bool = False
    target: str | None = None
    """The type that a link names, or `task`. Any, if absent."""
    choices: list[str] | None = None
    default: Name | None = None
    """What an unset text field counts as in `where`. It is never stored."""
    secret: bool = False
    """Shown to no one but the module that declares the type."""


class IndexSpec(Part):
    """Serves a `where` on all of `fields`. A query takes the first index that serves it."""

    fields: list[FieldPath] = []
    order: FieldPath | None = None


class TypeSpec(Part):
    name: Name
    fields: dict[Name, FieldSpec]
    system: bool = False
    indexes: list[IndexSpec] = []


class KernelNeeds(Part):
    types: list[TypeSpec] = []
    reads: list[Name] = []
    writes: list[Name] = []
    task_indexes: list[IndexSpec] = []


class Needs(Part):
    kernel: KernelNeeds = msgspec.field(default_factory=KernelNeeds)
    tools: list[str] = []
    """Tools that the module calls. `*` stands for any run of characters."""


class ToolSpec(Part):
    name: str
    agents: bool = False
    """Open to agents and to every module. Otherwise the person's, and a module's that needs it."""


class Manifest(Part):
    name: Name
    version: str = "0"
    description: str = ""
    host: int = HOST_VERSION
    tools: list[ToolSpec] = []
    events: list[str] = []
    needs: Needs = msgspec.field(default_factory=Needs)


def manifest_of(value: Any) -> Manifest:
    try:
        manifest = msgspec.convert(value, Manifest)
    except msgspec.ValidationError as error:
        raise KernelError("bad_input", f"The manifest is not valid: {error}.") from None
    if manifest.host > HOST_VERSION:
        raise KernelError(
            "unavailable",
            f"{manifest.name} needs host version {manifest.host}, and this is {HOST_VERSION}. "
            "Upgrade the host.",
        )
    return manifest


def read_kit(path: Path) -> Manifest:
    try:
        kit = manifest_of(msgspec.json.decode(path.read_text("utf-8-sig")))
    except (OSError, ValueError, msgspec.DecodeError, KernelError) as error:
        raise ConfigError(f"The Kit {path} cannot be loaded. {error}") from None
    if kit.tools or kit.events:
        raise ConfigError(f"The Kit {path} lists tools or events, but a Kit has no code.")
    return kit
