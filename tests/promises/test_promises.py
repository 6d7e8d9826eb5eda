"""What was public stays public, what was stored opens, and the manual matches the code."""

import json
import re

import pytest

from kernel_stub.store.file import FORMAT
from tests.promises import reference, stores, surface
from vyre_planner.manifest import read_manifest


def has_only_grown(line, found):
    """Whether a listed function is still there, with more arguments that are all optional."""
    longer = (
        one.removeprefix(f"{line[:-1]}, ") for one in found if one.startswith(f"{line[:-1]}, ")
    )
    return line.endswith(")") and any(
        all("=" in argument or argument == "*" for argument in more.split(", ")) for more in longer
    )


async def test_the_public_surface_is_the_listed_one(planner):
    found, listed = await surface.surface(planner), surface.listed()
    lost = {line for line in listed - found if not has_only_grown(line, found)}
    assert not lost, "Programs are written against these. Keep them."
    assert not found - listed, "If these are meant to be public: python -m tests.promises.surface"


def as_far_as(found, then):
    """`found`, less any field that answers have gained since."""
    if isinstance(found, dict) and isinstance(then, dict):
        if then.get("kind") == "event" and then.get("duration_ms", 0) is None:
            found = found | {"duration_ms": None}  # An event has gained a value for this one.
        return {name: as_far_as(found[name], then[name]) for name in then if name in found}
    if isinstance(found, list) and isinstance(then, list) and len(found) == len(then):
        return list(map(as_far_as, found, then))
    return found


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
async def test_a_store_of_each_format_opens_whole_and_rings_on(tmp_path, version):
    home = tmp_path / "home"
    story = stores.load((stores.SAMPLES / f"{version}.sql").read_text("utf-8"), home)
    then = json.loads((stores.SAMPLES / f"{version}.json").read_text("utf-8"))
    assert as_far_as(stores.portable(await stores.contents(story), home), then) == then


async def test_the_tool_reference_matches_the_registered_tools(planner):
    written = reference.PAGE.read_text("utf-8").partition(reference.MARK)[2]
    assert written == reference.reference(planner.kernel), "python -m tests.promises.reference"
    tools = read_manifest("planner")["tools"]
    for_agents = [tool["name"] for tool in tools if tool.get("agents")]
    assert len(for_agents) >= 15 and all(f"### {name}\n" in written for name in for_agents)


def test_every_link_in_the_manual_leads_somewhere():
    root = reference.PAGE.parents[1]
    for page in (root / "README.md", *root.glob("docs/*.md")):
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"
