"""What `tools/list` advertises."""

import jsonschema
import pytest

KEYWORDS = {
    *("type", "description", "properties", "required", "items", "default", "enum", "anyOf"),
    *("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"),
}


@pytest.fixture
async def listed(served):
    async def listed(caller="mcp"):
        async with served.agent(caller) as agent:
            return await agent.client.list_tools()

    return listed


def schemas_in(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    for one in [*inner, schema["items"]] if "items" in schema else inner:
        yield from schemas_in(one)


async def test_the_list_of_tools_is_under_22_000_bytes(listed):
    size = len((await listed()).model_dump_json(by_alias=True, exclude_none=True).encode())
    assert size < 22_000, "Shorten a description: every agent pays for these in each conversation."


async def test_schemas_use_only_what_every_client_understands(listed):
    for tool in (await listed()).tools:
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert "as" not in tool.input_schema["properties"]
        for schema in schemas_in(tool.input_schema):
            assert schema.keys() <= KEYWORDS, (tool.name, schema)
            assert schema.get("default", 0) is not None and "null" not in schema.get("type", ())


async def test_every_field_keeps_its_description_and_its_limits(served, listed):
    offered = {tool.name: tool.input_schema["properties"] for tool in (await listed()).tools}
    for tool in served.kernel.tools("mcp"):
        fields = offered.get(tool["name"].replace(".", "_"), {})
        for name, field in fields.items():
            whole = tool["input_schema"]["properties"][name]
            assert "description" not in whole or field["description"] == whole["description"]
    hours = offered["planner_upcoming"]["hours"]
    assert (hours["minimum"], hours["maximum"]) == (1, 72)
    assert offered["planner_add"]["at"]["type"] == ["number", "string"]
