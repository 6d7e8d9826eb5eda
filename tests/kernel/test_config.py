import pytest
from pydantic import BaseModel

from tests.story import refused


class Settings(BaseModel):
    shelves: int
    colour: str


def write(space, content):
    space.home.mkdir()
    (space.home / "config.toml").write_bytes(content)


@pytest.mark.parametrize(("mark", "end"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"", b"\r")])
async def test_the_openers_config_is_laid_over_the_file(closed, mark, end):
    write(closed, mark + end.join([b"[library]", b"shelves = 2", b"colour = 'red'"]))
    await closed.open(library={"shelves": 3})
    assert closed.own.context.read_config(Settings) == Settings(shelves=3, colour="red")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"[kernel", "config.toml"),
        ("assistant = 'aide'".encode("utf-16"), "UTF-8"),
        (b"[kernel]\npasive = true", "Did you mean 'passive'"),
        (b"[kernel]\npassive = 'no'", "kernel.passive cannot be 'no'"),
        (b"[kernel]\nurl = 'planner.example.org'", "https://"),
        (b"assistant = 'mcp:agent:aide'", "assistant cannot be"),
        (b"[libary]", "Did you mean 'library'"),
        (b"shelves = 2", "[library]"),
        (b"kits = ['absent.json']", "absent.json"),
        (b"[jobs]\ntimeout_s = 0", "jobs.timeout_s"),
        (b"[jobs.commands]\nmcp = ''", "jobs.commands.mcp"),
        (b"[jobs.commands]\nmpc = 'cat'", "'mpc' is not a caller"),
    ],
)
async def test_a_bad_config_names_the_cause(closed, content, words):
    write(closed, content)
    with refused("bad_input", words):
        await closed.open()
