"""The manual's route to HTTPS, with Caddy's own authority in place of a public one."""

import os
import re
import shutil
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.notify.peers import until
from tests.proxies import spare_port

MANUAL = Path(__file__).parents[2] / "docs" / "delivery.md"
ON_LOOPBACK = """{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
}
"""


@pytest.mark.skipif(not shutil.which("caddy"), reason="Needs Caddy: apt-get install caddy")
async def test_a_link_answers_through_the_manuals_proxy(ward, hook, tmp_path):
    inner, outside = spare_port(), f"https://127.0.0.1:{spare_port()}"
    site = re.search(r"```caddyfile\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    site = site.replace("7707", str(inner)).replace("planner.example.org", outside)
    (tmp_path / "Caddyfile").write_text(ON_LOOPBACK + site)
    env = os.environ | dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    caddy = subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=env, stderr=subprocess.DEVNULL)
    try:
        async with ward.kernel.serve(port=inner, url=outside):
            [item] = await ward.ring("pills")
            await until(lambda: list(tmp_path.glob("caddy/certificates/local/*/*.json")))
            trust = ssl.create_default_context(
                cafile=tmp_path / "caddy/pki/authorities/local/root.crt"
            )
            patient = httpx.AsyncHTTPTransport(verify=trust, retries=6)
            async with httpx.AsyncClient(transport=patient, timeout=60) as browser:
                answer = await browser.post(hook.rings[0]["link"], headers={"Origin": outside})
    finally:
        caddy.kill()
        caddy.wait()
    assert (answer.url.scheme, answer.status_code) == ("https", 200)
    assert (await ward.get(item))["state"] == "done"
