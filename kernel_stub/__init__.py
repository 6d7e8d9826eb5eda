"""A small, durable host: one Space in one SQLite file, with modules loaded through pluggy."""

from kernel_stub.clock import FakeClock
from kernel_stub.errors import KernelError
from kernel_stub.hooks import hookimpl
from kernel_stub.kernel import Kernel
from kernel_stub.store.backup import backup, restore

__all__ = ["FakeClock", "Kernel", "KernelError", "backup", "hookimpl", "restore"]
