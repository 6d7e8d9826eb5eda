"""The manifests that ship with the package."""

import json
from pathlib import Path
from typing import Any


def read_manifest(name: str) -> dict[str, Any]:
    package = Path(__file__).parent
    # A wheel carries the folder inside the package; a checkout has it at the top.
    folder = (
        package / "manifests" if (package / "manifests").is_dir() else package.parent / "manifests"
    )
    manifest: dict[str, Any] = json.loads((folder / f"{name}.json").read_bytes())
    return manifest
