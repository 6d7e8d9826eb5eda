"""A small CalDAV client, and the texts that it uploads."""

import re
from urllib.parse import unquote
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

NAMESPACES = (
    'xmlns:D="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav" '
    'xmlns:CS="http://calendarserver.org/ns/" xmlns:A="http://apple.com/ns/ical/"'
)
HOME = "/dav/calendars/owner/"


def xml(root, content="", attributes=""):
    return f'<?xml version="1.0"?><{root} {NAMESPACES} {attributes}>{content}</{root}>'


def prop(*names):
    return f"<D:prop>{''.join(f'<{name}/>' for name in names)}</D:prop>"


def calendar(*lines):
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Tests//EN"]
    return "\r\n".join([*head, *lines, "END:VCALENDAR", ""])


def component(name, uid, title, *lines):
    own = [f"UID:{uid}", "DTSTAMP:20270101T000000Z", f"SUMMARY:{title}"]
    return "\r\n".join([f"BEGIN:{name}", *own, *lines, f"END:{name}"])


def todo(uid, title, *lines):
    return calendar(component("VTODO", uid, title, *lines))


def event(uid, title, *lines):
    return calendar(component("VEVENT", uid, title, *lines))


def alarm(trigger, *lines):
    own = ["ACTION:DISPLAY", "DESCRIPTION:Reminder", f"TRIGGER{trigger}"]
    return "\r\n".join(["BEGIN:VALARM", *own, *lines, "END:VALARM"])


def lines_of(text):
    """Unfolded, and without the zones."""
    text = re.sub(r"(?s)BEGIN:VTIMEZONE.*?END:VTIMEZONE\r?\n", "", text)
    return re.sub(r"\r?\n[ \t]", "", text).splitlines()


def value(text, name):
    found = (line for line in lines_of(text) if re.match(f"{name}[;:]", line))
    return next((line.partition(":")[2] for line in found), None)


def edited(text, *lines, without=()):
    """With these lines in place of those of their names, in its first todo or event."""
    names = {re.split("[;:]", line)[0] for line in lines} | set(without)
    result, place = [], "before"
    for line in re.sub(r"\r?\n[ \t]", "", text).splitlines():
        if place == "inside" and line.startswith(("BEGIN:", "END:")):
            result, place = [*result, *lines], "after"
        if not (place == "inside" and re.split("[;:]", line)[0] in names):
            result.append(line)
        if place == "before" and line in ("BEGIN:VTODO", "BEGIN:VEVENT"):
            place = "inside"
    return "\r\n".join([*result, ""])


class Multistatus(dict):
    """By decoded href, the properties that were found, by their local names. None for a 404."""

    def __init__(self, response):
        assert response.status_code == 207, response.text
        root = fromstring(response.content)
        self.token, self.statuses = root.findtext("{DAV:}sync-token"), {}
        for one in root.iter("{DAV:}response"):
            href, found = unquote(one.findtext("{DAV:}href")), {}
            for propstat in one.iter("{DAV:}propstat"):
                status = int(propstat.findtext("{DAV:}status").split()[1])
                named = {p.tag.rpartition("}")[2]: p for p in propstat.find("{DAV:}prop")}
                self.statuses |= dict.fromkeys(named, status)
                found |= named if status == 200 else {}
            self[href] = None if "404" in one.findtext("{DAV:}status", "") else found

    def texts(self, name):
        return {href: "".join(p[name].itertext()) for href, p in self.items() if name in (p or ())}


class Client:
    """A path that does not start with a slash is under the calendar home."""

    def __init__(self, http, password):
        self.http, self.password = http, password
        self.home = f"/dav/calendars/{password['username']}/"

    async def send(self, method, path, body=None, **headers):
        url = path if path.startswith("/") else self.home + path
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        auth = self.password["username"], self.password["password"]
        return await self.http.request(method, url, content=body, headers=headers, auth=auth)

    async def status(self, *arguments, **headers):
        return (await self.send(*arguments, **headers)).status_code

    async def put(self, path, text, **headers):
        response = await self.send("PUT", path, text, content_type="text/calendar", **headers)
        assert response.status_code in (201, 204), response.text
        return response

    async def get(self, path):
        response = await self.send("GET", path)
        assert response.status_code == 200, response.text
        return response.text

    async def edit(self, path, *lines, without=()):
        old = await self.send("GET", path)
        text = edited(old.text, *lines, without=without)
        return await self.put(path, text, if_match=old.headers["etag"])

    async def propfind(self, path, *names, depth="1"):
        body = xml("D:propfind", prop(*names))
        return Multistatus(await self.send("PROPFIND", path, body, depth=depth))

    async def proppatch(self, path, content):
        body = xml("D:propertyupdate", f"<D:set><D:prop>{content}</D:prop></D:set>")
        return Multistatus(await self.send("PROPPATCH", path, body))

    async def make(self, path, name, *components):
        wanted = "".join(f'<C:comp name="{one}"/>' for one in components)
        content = (
            f"<D:displayname>{escape(name)}</D:displayname>"
            f"<C:supported-calendar-component-set>{wanted}</C:supported-calendar-component-set>"
        )
        body = xml("C:mkcalendar", f"<D:set><D:prop>{content}</D:prop></D:set>")
        assert await self.status("MKCALENDAR", path, body) == 201

    async def report(self, path, root, content):
        return Multistatus(await self.send("REPORT", path, xml(root, content), depth="1"))

    async def sync(self, path, token="", more=""):
        content = f"<D:sync-token>{token}</D:sync-token><D:sync-level>1</D:sync-level>{more}"
        return await self.report(path, "D:sync-collection", content + prop("D:getetag"))

    async def multiget(self, path, hrefs):
        named = "".join(f"<D:href>{escape(href)}</D:href>" for href in hrefs)
        content = prop("D:getetag", "C:calendar-data") + named
        return await self.report(path, "C:calendar-multiget", content)

    async def query(self, path, condition="", data="<C:calendar-data/>"):
        filter = f'<C:filter><C:comp-filter name="VCALENDAR">{condition}</C:comp-filter></C:filter>'
        content = f"<D:prop><D:getetag/>{data}</D:prop>{filter}"
        return (await self.report(path, "C:calendar-query", content)).texts("calendar-data")

    async def titles(self, path, condition=""):
        texts = (await self.query(path, condition)).values()
        return sorted(value(text, "SUMMARY") for text in texts)

    async def only(self, path):
        """The href and text of a collection's one resource."""
        [found] = (await self.query(path)).items()
        return found

    async def collections(self):
        """Names by path."""
        names = (await self.propfind("", "D:displayname")).texts("displayname")
        return {href.removeprefix(self.home): n for href, n in names.items() if href != self.home}
