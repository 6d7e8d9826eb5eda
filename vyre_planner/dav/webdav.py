"""WebDAV's XML and errors. Element names are in ElementTree's form, `{namespace}name`."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from http import HTTPStatus
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.sax.saxutils import escape, quoteattr

from starlette.responses import PlainTextResponse, Response

DAV = "{DAV:}"
CALDAV = "{urn:ietf:params:xml:ns:caldav}"
SERVER = "{http://calendarserver.org/ns/}"

MAX_XML_BYTES = 10_000_000
MAX_ELEMENTS = 200_000
MAX_DEPTH = 32

_PREFIXES = {DAV: "D", CALDAV: "C", SERVER: "CS"}
_NAMESPACES = " ".join(f'xmlns:{prefix}="{uri[1:-1]}"' for uri, prefix in _PREFIXES.items())
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class DavError(Exception):
    """A refusal. `condition` is the XML of the precondition that failed, if an RFC names one."""

    def __init__(
        self,
        status: int,
        message: str,
        condition: str = "",
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.condition, self.headers = status, condition, headers

    def response(self) -> Response:
        if not self.condition:
            return PlainTextResponse(f"{self}\n", self.status, self.headers)
        reason = element(f"{DAV}responsedescription", text(str(self)))
        return xml_response(f"{DAV}error", self.condition + reason, self.status)


class _LimitedBuilder(TreeBuilder):
    _count = _depth = 0

    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise DavError(400, "The XML has a DOCTYPE. Send it with no DOCTYPE and no entities.")

    def start(self, tag: str, attributes: dict[str, str]) -> Element:
        self._count += 1
        self._depth += 1
        if self._count > MAX_ELEMENTS or self._depth > MAX_DEPTH:
            raise DavError(
                413, f"The XML has over {MAX_ELEMENTS:,} elements or {MAX_DEPTH} levels. Send less."
            )
        return super().start(tag, attributes)

    def end(self, tag: str) -> Element:
        self._depth -= 1
        return super().end(tag)


def parse(body: bytes) -> Element | None:
    """None if there is no body."""
    if not body.strip():
        return None
    parser = XMLParser(target=_LimitedBuilder())
    try:
        parser.feed(body.lstrip())
        root: Element = parser.close()
    except (ParseError, LookupError, ValueError) as error:
        raise DavError(400, f"The body is not XML: {error}. Send one XML document.") from None
    return root


def text(value: str) -> str:
    # A parser would read a bare CR LF as LF, and a calendar must arrive byte for byte.
    return escape(_NOT_XML.sub("", value)).replace("\r", "&#13;")


def element(name: str, *content: str) -> str:
    """`content` is XML."""
    tag, declaration = _tag_of(name)
    inner = "".join(content)
    return f"<{tag}{declaration}>{inner}</{tag}>" if inner else f"<{tag}{declaration}/>"


def href(path: str) -> str:
    """`path` is percent-encoded."""
    return f"<D:href>{escape(path)}</D:href>"


def status(code: int) -> str:
    return f"<D:status>HTTP/1.1 {code} {HTTPStatus(code).phrase}</D:status>"


def propstats(by_status: Mapping[int, Iterable[str]]) -> str:
    groups = ((code, "".join(properties)) for code, properties in by_status.items())
    return "".join(
        f"<D:propstat><D:prop>{properties}</D:prop>{status(code)}</D:propstat>"
        for code, properties in groups
        if properties
    )


def response(path: str, content: str) -> str:
    return f"<D:response>{href(path)}{content or status(200)}</D:response>"


def multistatus(parts: Iterable[str]) -> Response:
    return xml_response(f"{DAV}multistatus", "".join(parts), 207)


def xml_response(root: str, content: str, code: int) -> Response:
    tag, _ = _tag_of(root)
    document = f'<?xml version="1.0" encoding="utf-8"?>\n<{tag} {_NAMESPACES}>{content}</{tag}>'
    return Response(document, code, media_type="application/xml; charset=utf-8")


@lru_cache(maxsize=256)
def _tag_of(name: str) -> tuple[str, str]:
    """The tag, and the declaration of its namespace if the root has none."""
    namespace, brace, local = name.rpartition("}")
    if prefix := _PREFIXES.get(namespace + brace):
        return f"{prefix}:{local}", ""
    return local, f" xmlns={quoteattr(namespace[1:])}"
