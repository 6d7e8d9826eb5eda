"""A real ntfy server on loopback, with no upstream, so that nothing leaves the machine."""

import json
import os
import shutil
import subprocess
from contextlib import suppress

import httpx
import pytest

from tests.proxies import spare_port
from tests.surfaces.processes import until

HOW_TO_GET = "Needs ntfy on the PATH: micromamba create -p DIR -c conda-forge ntfy"


class NtfyServer:
    def __init__(self, folder, *options):
        if not shutil.which("ntfy"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(HOW_TO_GET)
        self.url = f"http://127.0.0.1:{spare_port()}"
        (folder / "ntfy.yml").touch()
        config = ["--config", folder / "ntfy.yml", "--visitor-request-limit-burst", "10000"]
        self._process = subprocess.Popen(
            ["ntfy", "serve", *config, "--listen-http", self.url.removeprefix("http://"), *options],
            env={"PATH": os.environ["PATH"]},
            stderr=subprocess.DEVNULL,
        )
        self._web = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=60)
        until(self._is_up, "ntfy")

    def _is_up(self):
        assert self._process.poll() is None, "ntfy has exited."
        with suppress(httpx.TransportError):
            return self._web.get("/v1/health").is_success
        return False

    def close(self):
        self._web.close()
        self._process.kill()
        self._process.wait()

    def events(self, topic):
        lines = self._web.get(f"/{topic}/json", params={"poll": 1}).text.splitlines()
        return [json.loads(line) for line in lines]

    def messages(self, topic):
        return [event for event in self.events(topic) if event["event"] == "message"]

    def showing(self, topic):
        """The messages that a subscribed phone has up."""
        shown = {}
        for event in self.events(topic):
            id = event.get("sequence_id", event["id"])
            if event["event"] == "message":
                shown[id] = event
            else:
                shown.pop(id, None)
        return list(shown.values())
