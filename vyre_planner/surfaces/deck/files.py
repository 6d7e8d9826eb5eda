"""The page's files, served from memory under a strict content security policy."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePath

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


def routes() -> list[Route]:
    paths = sorted(path for path in STATIC.rglob("*") if path.suffix in _TYPES)
    files = {f"/deck/{path.relative_to(STATIC).as_posix()}": path.read_bytes() for path in paths}
    page = _with_preloads(files.pop("/deck/index.html"), files)
    # The page names its files relative to itself, so that it works under any path.
    ring_page = page.replace(b'"./deck/', b'"../deck/')
    files["/deck/worker/shell.js"] = _shell({"/": page, "/planner/ring": ring_page, **files})
    return [
        _served("/", page, ".html"),
        _served("/planner/{firing}", ring_page, ".html", made_from=page),
        *(_served(path, body, PurePath(path).suffix) for path, body in files.items()),
    ]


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


def _served(path: str, body: bytes, suffix: str, made_from: bytes = b"") -> Route:
    headers = {**_HEADERS, "ETag": f'"{_digest(made_from or body)}"'}

    async def endpoint(request: Request) -> Response:
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(body, headers=headers, media_type=_TYPES[suffix])

    return Route(path, endpoint)
