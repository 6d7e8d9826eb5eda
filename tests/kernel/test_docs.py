"""The examples in the manual run as printed."""

import re
import subprocess
import sys
from pathlib import Path

from kernel_stub.config import Config, JobsConfig, KernelConfig

ROOT = Path(__file__).parents[2]


def block(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)[0]


def test_the_kit_example_prints_what_the_page_says():
    command = [sys.executable, "-c", block("kits.md", "python")]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stdout) == (0, block("kits.md", "text")), run.stderr


async def test_the_example_module_saves_for_an_agent(closed):
    exec(block("hosts.md", "python"), example := {"__name__": "example"})
    space = await closed.open(example["Quotes"]())
    added = await space.call("quotes.add", words="Festina lente", by="mcp")
    assert (await space.on("get", added | {"type": "quote"}))["data"] == {"words": "Festina lente"}


async def test_the_example_config_is_taken(closed):
    closed.home.mkdir()
    (closed.home / "config.toml").write_text(block("kernel.md", "toml"))
    (closed.home / "plants.json").write_bytes((ROOT / "manifests/example-kit.json").read_bytes())
    space = await closed.open()
    runs = [space.own.context.runs_jobs(caller) for caller in ("deck", "mcp:agent:aide", "mcp")]
    assert runs == [True, True, False]
    assert (await space.call("records.list", type="plant"))["records"] == []


def test_the_manual_names_every_config_key():
    page = (ROOT / "docs/kernel.md").read_text("utf-8")
    tables = {"": Config, "kernel.": KernelConfig, "jobs.": JobsConfig}
    keys = [table + key for table, model in tables.items() for key in model.model_fields]
    assert [key for key in keys if f"\n| `{key}" not in page] == []
