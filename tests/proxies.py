"""The two ways in which a Space is served under a path: mounted, and behind a stripping proxy."""

import asyncio
import os
import shutil
import socket
from contextlib import asynccontextmanager

import pytest
from starlette.routing import Mount

_ON_LOOPBACK = """{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
}
"""


def spare_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def mounted_at(prefix):
    """A route that hands all under `prefix` to the kernel's own app, with that `root_path`."""

    async def own_app(scope, receive, send):
        await scope["app"](scope, receive, send)

    return Mount(prefix, own_app)


def stripping(prefix, port):
    return f"handle_path {prefix}/* {{\nreverse_proxy 127.0.0.1:{port}\n}}\n"


def passing(prefix, port):
    return f"handle {prefix}/* {{\nreverse_proxy 127.0.0.1:{port}\n}}\n"


def authority_of(folder):
    return folder / "caddy/pki/authorities/local/root.crt"


def need_caddy():
    if not shutil.which("caddy"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("Needs Caddy: apt install caddy.")


@asynccontextmanager
async def caddy(folder, origin, *directives):
    """Caddy at `origin`, such as http://127.0.0.1:8000."""
    need_caddy()
    (folder / "Caddyfile").write_text(f"{_ON_LOOPBACK}{origin} {{\n{''.join(directives)}}}\n")
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    log = folder / "caddy.log"
    with log.open("w") as written:
        process = await asyncio.create_subprocess_exec(
            "caddy", "run", cwd=folder, env=os.environ | homes, stderr=written
        )
    ready = ["serving initial configuration"]
    ready += ["certificate obtained successfully"] if origin.startswith("https:") else []
    try:
        async with asyncio.timeout(30):
            while not all(line in log.read_text() for line in ready):
                assert process.returncode is None, log.read_text()
                await asyncio.sleep(0.02)
        yield
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
