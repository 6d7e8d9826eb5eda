"""The shape in which each file here lists its tools."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel

from kernel_stub.callers import Caller
from kernel_stub.registry import Audience
from kernel_stub.space import Space

Table = dict[str, tuple[type[BaseModel], Callable[[Space, Any, Caller], Awaitable[Any]], Audience]]
