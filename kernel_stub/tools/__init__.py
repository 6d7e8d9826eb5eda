"""The kernel's own tools."""

from functools import partial

from kernel_stub.registry import Tool
from kernel_stub.space import Space
from kernel_stub.tools import events, gate, jobs, records, tasks, tokens


def add_kernel_tools(space: Space) -> None:
    for module in (records, tasks, gate, events, jobs, tokens):
        for name, (model, run, audience) in module.TOOLS.items():
            space.registry.tools[name] = Tool(model, partial(run, space), audience)
    space.registry.open_to_members.update(tokens.TOOLS)
