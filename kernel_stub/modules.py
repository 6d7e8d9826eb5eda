"""Finding, checking and starting modules and Kits. One that fails leaves the others running."""

import inspect
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import EntryPoints, entry_points
from typing import Any

import pluggy

from kernel_stub import hooks
from kernel_stub.config import Config
from kernel_stub.context import Context
from kernel_stub.errors import ConfigError, KernelError, nearest, shown
from kernel_stub.manifest import Manifest, manifest_of, read_kit
from kernel_stub.space import Parts, Space
from kernel_stub.store.queries import check_indexes
from kernel_stub.store.rights import Rights
from kernel_stub.store.types import RecordType, built_in_types

log = logging.getLogger(__name__)


def installed_modules() -> EntryPoints:
    return entry_points(group=hooks.ENTRY_POINTS)


def preload_modules() -> None:
    """Import them now, so that a standby takes over sooner. Opening reports one that fails."""
    for entry in installed_modules():
        with suppress(Exception):
            entry.load()


class Loader:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._types = space.database.types if space.database else built_in_types()
        self._plugins = pluggy.PluginManager(hooks.PROJECT)
        self._plugins.add_hookspecs(sys.modules[hooks.__name__])
        self._manifests: dict[str, Manifest] = {}

    async def load(self, installed: EntryPoints, more: Sequence[object]) -> None:
        self._register(installed, more)
        for name, plugin in self._plugins.list_name_plugin():
            with self._reported(name):
                self._admit(name, plugin)
        for path in self._space.config.kits:
            kit = read_kit(self._space.home / path.expanduser())
            try:
                self._declare(kit)
            except KernelError as error:
                raise ConfigError(f"The Kit {path} cannot be loaded. {error}") from None
        self._check_tables()
        await self._keep_indexes()
        for name in self._in_order(list(self._manifests), set()):
            await self._start(name, self._manifests[name])

    def _in_order(self, names: Sequence[str], seen: set[str]) -> Iterator[str]:
        """Each module after those whose tools it needs by name, as it may call them at once."""
        for name in (name for name in names if name not in seen):
            seen.add(name)
            needs, known = self._manifests[name].needs.tools, self._manifests.items()
            first = [other for other, its in known if any(tool.name in needs for tool in its.tools)]
            yield from self._in_order(first, seen)
            yield name

    @contextmanager
    def _reported(self, name: str) -> Iterator[None]:
        try:
            yield
        except ConfigError:
            raise
        except Exception as error:
            self._space.failed[name] = why = f"The module {name} failed to start: {error}"
            log.error("%s", why, exc_info=not hasattr(error, "code"))
            if self._plugins.has_plugin(name):
                self._plugins.unregister(name=name)

    def _register(self, installed: EntryPoints, more: Sequence[object]) -> None:
        for entry in installed:
            with self._reported(entry.name):
                self._plugins.register(entry.load(), entry.name)
        for number, plugin in enumerate(more, 1):
            name = getattr(plugin, "__name__", f"{type(plugin).__name__}-{number}")
            with self._reported(name):
                self._plugins.register(plugin, name)
        for name, plugin in self._plugins.list_name_plugin():
            with self._reported(name):
                for specs in self._ask("vyre_hookspecs", plugin):
                    self._plugins.add_hookspecs(specs)

    def _ask(self, hook: str, plugin: object, **arguments: Any) -> list[Any]:
        others = self._plugins.get_plugins() - {plugin}
        answers: list[Any] = self._plugins.subset_hook_caller(hook, others)(**arguments)
        return answers

    def _admit(self, name: str, plugin: object) -> None:
        for hook in self._plugins.get_hookcallers(plugin) or ():
            own = [impl for impl in hook.get_hookimpls() if impl.plugin is plugin]
            if not hook.has_spec() and not all(impl.optionalhook for impl in own):
                known = [n for n, other in vars(self._plugins.hook).items() if other.has_spec()]
                raise KernelError(
                    "bad_input", f"{hook.name} is no hook. {nearest(hook.name, known)}"
                )
        for given in self._ask("vyre_manifest", plugin):
            manifest = manifest_of(given)
            self._declare(manifest)
            self._manifests[name] = manifest

    def _declare(self, manifest: Manifest) -> None:
        registry, needs = self._space.registry, manifest.needs.kernel
        types = [RecordType(spec, manifest.name) for spec in needs.types]
        names = [type.name for type in types]
        offered = {tool.name for other in self._manifests.values() for tool in other.tools}
        taken = [
            *({manifest.name} & {*registry.rights, *Config.model_fields}),
            *(name for name in names if name in self._types or names.count(name) > 1),
            *({tool.name for tool in manifest.tools} & {*offered, *registry.tools}),
        ]
        if taken:
            raise KernelError("bad_input", f"The name {shown(taken[0])} is taken. Choose another.")
        tasks = built_in_types()["task"]
        tasks.indexes = needs.task_indexes
        for type in (*types, tasks):
            check_indexes(type)
        self._types.update({type.name: type for type in types})
        self._types["task"].indexes[:0] = needs.task_indexes
        registry.rights[manifest.name] = Rights(manifest)

    def _check_tables(self) -> None:
        known = [*Config.model_fields, *self._space.registry.rights, *self._space.failed]
        for key in self._space.config.model_extra or ():
            if key not in known:
                tables = ", ".join(f"[{name}]" for name in self._manifests)
                raise ConfigError(
                    f"The config's {shown(key)} is neither the kernel's nor a module's. "
                    f"{nearest(key, known)} A module's keys go under its table: {tables}."
                )

    async def _keep_indexes(self) -> None:
        if self._space.database:
            await self._space.database.run(lambda backend: backend.keep_indexes())

    async def _start(self, name: str, manifest: Manifest) -> None:
        space, tools = self._space, [tool.name for tool in manifest.tools]
        space.modules[manifest.name] = parts = Parts()
        with self._reported(name):
            context = Context(space, manifest, parts, self._plugins.hook)
            for started in self._ask("vyre_start", self._plugins.get_plugin(name), context=context):
                if inspect.isawaitable(started):
                    await started
            if absent := [tool for tool in tools if tool not in space.registry.tools]:
                raise KernelError("bad_input", f"It did not add {absent[0]}, which it lists.")
        if name in space.failed:
            await space.modules.pop(manifest.name).stop()
            for tool in tools:
                space.registry.tools.pop(tool, None)
                space.registry.down[tool] = space.failed[name]
