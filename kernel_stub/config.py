"""The config: `config.toml` in the home, with the opener's values laid over it."""

import os
import re
import shlex
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator

from kernel_stub.callers import NAME, caller_named
from kernel_stub.errors import ConfigError, KernelError
from kernel_stub.inputs import Model, Strict, validated

SPACE_NAME = "[a-z0-9][a-z0-9_-]{0,62}"
SQLITE = "sqlite"
DATABASE_VARIABLE = "PLANNER_DATABASE"

Command = Annotated[
    list[str],
    BeforeValidator(lambda value: shlex.split(value) if isinstance(value, str) else value),
    Field(min_length=1),
]


def _web_address(text: str) -> str:
    """The address is a secret, so no error repeats any of it."""
    url = text.strip()
    with suppress(ValueError):
        parts = urlsplit(url)
        is_one_word = url.isprintable() and " " not in url
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and is_one_word:
            return url
    raise ValueError('Give an address like "https://watcher.example.org/ping/KEY"')


def _folder(value: object) -> Path:
    if isinstance(value, str | Path) and str(value).strip() and str(value).isprintable():
        return Path(str(value).strip())
    raise ValueError('Give a folder, like "backups"')


def database_url(text: str) -> str | None:
    """None for SQLite. The text may hold a password, so no error repeats it."""
    url = text.strip()
    if url.lower() in ("", SQLITE):
        return None
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in ("postgresql", "postgres") or not url.isprintable():
        raise ValueError(f'Give "postgresql://USER:PASSWORD@HOST/DATABASE", or "{SQLITE}"')
    return f"postgresql://{rest}"


def space_name(text: str) -> str:
    name = text.strip().lower()
    if not re.fullmatch(SPACE_NAME, name):
        raise ValueError("Give up to 63 letters, digits, - and _, starting with a letter or digit")
    return name


class KernelConfig(Strict):
    enabled: bool = True
    passive: bool = False
    url: str | None = None
    database: Annotated[str, AfterValidator(database_url)] | None = Field(default=None, repr=False)
    space: Annotated[str, AfterValidator(space_name)] = "default"
    lock_wait_s: float = Field(default=0, ge=0)
    heartbeat_url: Annotated[str, AfterValidator(_web_address)] | None = None
    backup_dir: Annotated[Path, BeforeValidator(_folder)] | None = None
    keep_days: int | None = Field(default=None, ge=1)


class JobsConfig(Strict):
    commands: dict[str, Command] = Field(default_factory=dict)
    timeout_s: float = Field(default=300, gt=0)

    @field_validator("commands", mode="after")
    @classmethod
    def _are_callers(cls, commands: dict[str, list[str]]) -> dict[str, list[str]]:
        for name in commands.keys() - {"person"}:
            if name.startswith("person:"):
                raise ConfigError(
                    f"The config's [jobs.commands]: members run no jobs. Drop {name}."
                )
            try:
                caller_named(f"mcp:{name}" if name.startswith("agent:") else name)
            except KernelError as error:
                raise ConfigError(f"The config's [jobs.commands]: {error} Or use person.") from None
        return commands


class Config(Strict):
    """The kernel's own keys. Every other key is a module's table."""

    model_config = ConfigDict(extra="allow")

    kernel: KernelConfig = Field(default_factory=KernelConfig)
    jobs: JobsConfig = Field(default_factory=JobsConfig)
    assistant: str | None = Field(default=None, pattern=f"^{NAME}$")
    kits: list[Annotated[Path, Field(strict=False)]] = Field(default_factory=list)

    def with_kernel(self, **keys: object) -> "Config":
        return self.model_copy(update={"kernel": self.kernel.model_copy(update=keys)})

    @property
    def place(self) -> dict[str, Any]:
        """A config that says only where this one's Space is kept."""
        return {"kernel": {"database": self.kernel.database, "space": self.kernel.space}}


def read_config(home: Path, given: Mapping[str, Any]) -> Config:
    path = home / "config.toml"
    try:
        stored = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise ConfigError(f"{path} cannot be read: {error}. Save it as TOML in UTF-8.") from None
    for key, variable in (("database", DATABASE_VARIABLE), ("space", "PLANNER_SPACE")):
        if value := os.environ.get(variable):
            stored = laid_over(stored, {"kernel": {key: value}})
    return checked(Config, laid_over(stored, given), "The config")


def needed_database(config: Config) -> str:
    if config.kernel.database is None:
        remedy = f"Put its URL in kernel.database or {DATABASE_VARIABLE}"
        raise ConfigError(f"Many Spaces need PostgreSQL. {remedy}.")
    return config.kernel.database


def checked(model: type[Model], table: object, what: str) -> Model:
    try:
        return validated(model, table, what)
    except KernelError as error:
        raise ConfigError(error.message) from None


def laid_over(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in top.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = laid_over(base[key], value) if both_tables else value
    return merged
