"""The page's files, served from memory under a strict content security policy."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePath
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types worker"
)
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Service-Worker-Allowed": "/",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# Not `mimetypes`: it follows the machine's settings, and a browser refuses a mislabelled module.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}


class _File(NamedTuple):
    body: bytes
    suffix: str
    etag: str

    async def endpoint(self, request: Request) -> Response:
        headers = {**_HEADERS, "ETag": f'"{self.etag}"'}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(self.body, headers=headers, media_type=_TYPES[self.suffix])


@cache
def routes() -> tuple[Route, ...]:
    """Made once in a process, and shared by all its Spaces."""
    paths = sorted(path for path in STATIC.rglob("*") if path.suffix in _TYPES)
    files = {f"/deck/{path.relative_to(STATIC).as_posix()}": path.read_bytes() for path in paths}
    page = _with_preloads(files.pop("/deck/index.html"), files)
    # The page names its files relative to itself, so that it works under any path.
    ring_page = page.replace(b'"./deck/', b'"../deck/')
    files["/deck/worker/shell.js"] = _shell({"/": page, "/planner/ring": ring_page, **files})
    served = {
        path: _File(body, PurePath(path).suffix, _digest(body)) for path, body in files.items()
    }

    async def named_file(request: Request) -> Response:
        if file := served.get(f"/deck/{request.path_params['name']}"):
            return await file.endpoint(request)
        raise HTTPException(404)

    return (
        Route("/", _File(page, ".html", _digest(page)).endpoint),
        Route("/planner/{firing}", _File(ring_page, ".html", _digest(page)).endpoint),
        Route("/deck/{name:path}", named_file),
    )


def _with_preloads(page: bytes, files: Mapping[str, bytes]) -> bytes:
    """Name every module in the page, so that they load in one round trip and not by depth."""
    modules = [path for path in files if path.endswith(".js") and "/worker/" not in path]
    links = "\n  ".join(f'<link rel="modulepreload" href=".{path}">' for path in modules)
    return page.replace(b"<!-- modules -->", links.encode())


def _shell(files: Mapping[str, bytes]) -> bytes:
    """What the service worker keeps. A new version here makes the browser install it afresh."""
    version = _digest(b"".join(files.values()) + _POLICY.encode())
    return f"export default {json.dumps({'version': version, 'paths': list(files)})};\n".encode()


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:16]
