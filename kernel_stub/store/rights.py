"""What a manifest lets its module read, write, emit and call."""

from fnmatch import fnmatchcase

from kernel_stub.errors import KernelError
from kernel_stub.manifest import Manifest
from kernel_stub.store.types import RecordType


class Rights:
    def __init__(self, manifest: Manifest) -> None:
        needs = manifest.needs.kernel
        self.module = manifest.name
        self.writes = {type.name for type in needs.types} | set(needs.writes)
        self.reads = self.writes | set(needs.reads)
        self._events = set(manifest.events)
        self._tools = [*manifest.needs.tools, *(tool.name for tool in manifest.tools)]

    def may_read(self, type: RecordType) -> bool:
        return type.name in self.reads and (not type.hidden or type.name == "task")

    def check_read(self, type: RecordType) -> None:
        if not self.may_read(type):
            raise self._denied(f"read {type.name}", "needs.kernel.reads")

    def check_write(self, type: RecordType) -> None:
        if type.name not in self.writes or not self.may_read(type):
            raise self._denied(f"write {type.name}", "needs.kernel.writes")

    def check_emit(self, event: str) -> None:
        if event not in self._events:
            raise self._denied(f"emit {event}", "events")

    def check_call(self, tool: str) -> None:
        if not any(fnmatchcase(tool, pattern) for pattern in self._tools):
            raise self._denied(f"call {tool}", "needs.tools")

    def _denied(self, act: str, key: str) -> KernelError:
        return KernelError(
            "denied", f"{self.module} may not {act}. List it in its manifest's {key}."
        )
