"""The path before /dav/ in the URLs that an app uses, such as /s/home. At the root it is empty."""

from urllib.parse import quote, urlsplit

from starlette.datastructures import Headers
from starlette.types import Scope


def base_path(scope: Scope, space_url: str | None) -> str:
    """A mount says its own path. One that a proxy has stripped is known only from `space_url`."""
    mount = quote(scope.get("root_path", ""))
    headers, outside = Headers(scope=scope), urlsplit(space_url or "")
    is_proxied = "x-forwarded-proto" in headers or headers.get("host") == outside.netloc
    whole = quote(outside.path.rstrip("/"), safe="/%")
    return whole if is_proxied and whole.endswith(mount) else mount


def own_path(scope: Scope) -> str:
    """The request's path from /dav on, still encoded."""
    segments = quote(scope.get("raw_path") or scope["path"], safe="/%").split("/")
    return "/" + "/".join(segments[1 + scope.get("root_path", "").count("/") :])
