"""Writes docs/tools.md from the registered tools: `python -m tests.promises.reference`."""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.story import Story

PAGE = Path(__file__).parents[2] / "docs/tools.md"
MARK = "<!-- The rest is written by `python -m tests.promises.reference`. -->\n"
_KERNELS = ("records", "tasks", "gate", "events", "tokens")
_ON_EVERY_TOOL = {"as", "everyone"}


def _type(schema):
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(filter(None, map(_type, schema["anyOf"]))))
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    name = schema.get("type", "object" if "$ref" in schema else "any")
    return {"null": "", "integer": "number", "string": "text", "array": "list"}.get(name, name)


def _rows(schema, shown):
    for name, field in schema["properties"].items():
        default = field.get("default")
        notes = [
            "Required." * (name in schema.get("required", ())),
            field.get("description", "").replace("|", r"\|"),
            f"The default is {json.dumps(default)}." if default else "",
        ]
        if name not in shown:
            yield f"| `{name}` | {_type(field)} | {' '.join(filter(None, notes))} |"


def _section(tool, for_agents, shown):
    who = "Open to agents." if for_agents else "The person's."
    lines = [f"### {tool['name']}", "", " ".join([*tool["description"].split(), who]), ""]
    if shown - _ON_EVERY_TOOL:
        lines += ["It takes the item fields of `planner.add`, and:", ""]
    if rows := list(_rows(tool["input_schema"], shown)):
        lines += ["| Input | Type | |", "|---|---|---|", *rows, ""]
    return lines


def reference(kernel):
    tools = {tool["name"]: tool for tool in kernel.tools()}
    open_ = {tool["name"] for tool in kernel.tools("mcp")}
    item_fields = set(tools["planner.add"]["input_schema"]["properties"])
    lines = [""]
    for name in sorted(tools, key=lambda name: (not name.startswith("planner."), name)):
        shown = item_fields if name == "planner.update" else _ON_EVERY_TOOL
        if not name.startswith(_KERNELS):
            lines += _section(tools[name], name in open_, shown)
    return "\n".join(lines)


async def main():
    with TemporaryDirectory() as home:
        story = await Story(home).start()
        head = PAGE.read_text("utf-8").partition(MARK)[0]
        PAGE.write_text(head + MARK + reference(story.kernel), "utf-8")
        await story.stop()


if __name__ == "__main__":
    asyncio.run(main())
