"""The page behind a signed link. Opening it only shows the ring, as mail scanners open links."""

from html import escape
from urllib.parse import parse_qs

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from vyre_planner.errors import PlannerError, bad_input, code_of
from vyre_planner.host import OWNER
from vyre_planner.model.firing import FiringState
from vyre_planner.model.ring_status import RingStatus
from vyre_planner.notify import links
from vyre_planner.notify.addressing import who_answered
from vyre_planner.notify.compose import ring_of
from vyre_planner.notify.config import Config
from vyre_planner.notify.delivery import Delivery
from vyre_planner.notify.eligibility import read_statuses
from vyre_planner.notify.service import Service
from vyre_planner.notify.text import folded

_ACTIONS = {"done": "Done", "snooze": "Snoozed"}
_OVER = "This ring has already been answered, or has ended."
_UNSURE = "The planner cannot take an answer now, or confirm one. Answering twice does no harm."
_STATUS = {"bad_input": 400, "denied": 403, "not_found": 404}
_BODY_BYTES = 1000
_HEADERS = {
    "Cache-Control": "no-store",
    # With no-referrer, a browser would post the form with "Origin: null", which the host refuses.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
}
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Vyre Planner</title>
<style>
:root {{ color-scheme: light dark; font: 18px/1.5 system-ui, sans-serif }}
body {{ max-width: 26rem; margin: 15vh auto; padding: 0 1.25rem; overflow-wrap: anywhere }}
p {{ white-space: pre-line }}
h1 {{ font-size: 1.6rem; line-height: 1.25 }}
form {{ display: flex; gap: .75rem; margin-top: 2rem }}
button {{ flex: 1; padding: .9rem; font: inherit; border: 0; border-radius: .6rem }}
button:first-child {{ background: #1d6b57; color: white }}
</style>
<h1>{title}</h1>{lines}{form}
</html>"""
_FORM = """<form method="post"><button name="action" value="done">{done}</button>
<button name="action" value="snooze">Snooze</button></form>"""


def _page(title: str, *lines: str | None, form: str = "", status: int = 200) -> Response:
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in lines if line)
    html = _PAGE.format(title=escape(title), lines=paragraphs, form=form)
    return HTMLResponse(html, status, _HEADERS)


def routes(service: Service) -> list[Route]:
    async def endpoint(request: Request) -> Response:
        try:
            delivery = await _delivery(service, request.path_params["token"])
            status = (await read_statuses(service.context, [delivery]))[delivery.id]
            _check_is_still_theirs(service.config, delivery, status)
            if request.method == "POST":
                return await _answer(service, delivery, await _action(request))
            return _show(service.config, delivery, status)
        except Exception as error:
            if not (code := code_of(error)):
                raise
            if code in _STATUS:
                return _page("Not answered", str(error), status=_STATUS[code])
            return _page("Try again", _UNSURE, status=503)

    return [Route(f"{links.PATH}/{{token}}", endpoint, methods=["GET", "POST"])]


async def _delivery(service: Service, token: str) -> Delivery:
    id = links.delivery_in(token, service.config.state.link_key, service.context.clock.now())
    try:
        return await service.worker.delivery(id)
    except PlannerError:
        raise PlannerError("not_found", _OVER) from None


def _check_is_still_theirs(config: Config, delivery: Delivery, status: RingStatus | None) -> None:
    if delivery.member is None or status is None:
        return
    by_role = folded(delivery.role or "") in config.roles_of(delivery.member)
    if not (config.is_member(delivery.member) and (status.sees or by_role)):
        raise PlannerError("denied", "This link has ended, as the ring is no longer for you.")


def _show(config: Config, delivery: Delivery, status: RingStatus | None) -> Response:
    if status is None or status.deleted:
        return _page("Nothing to do", _OVER)
    ring = ring_of(delivery, status, config.find(delivery.channel), None)
    if status.state is not FiringState.RINGING:
        return _page(ring.title, ring.when, _OVER, _who_answered(status.action, status.by))
    form = _FORM.format(done="Got it" if ring.early else "Done")
    return _page(ring.title, ring.when, ring.where, ring.body, form=form)


def _who_answered(action: str | None, by: str | None) -> str | None:
    who = who_answered(by)
    return f"{_ACTIONS[action]} by {who}." if who and action and action in _ACTIONS else None


async def _answer(service: Service, delivery: Delivery, action: str) -> Response:
    by = f"person:{delivery.person}" if delivery.member else delivery.person or OWNER
    answer = {"key": delivery.key, "by": by}
    done = await service.context.call(f"planner.{action}", answer, service.context.caller("local"))
    firing, title = done.get("firing") or {}, done["item"]["title"]
    if done.get("already"):
        return _page("Nothing to do", _OVER, _who_answered(firing.get("action"), firing.get("by")))
    if firing.get("early") and action == "done":
        return _page("Got it.", title, "This was an early reminder, so the item itself stays.")
    return _page(f"{_ACTIONS[action]}.", title)


async def _action(request: Request) -> str:
    """From the query, the page's form or a JSON body. A bare POST is `done`."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _BODY_BYTES:
            raise bad_input("The request is too long. Send only action=done or action=snooze.")
    try:
        action = request.query_params.get("action") or _action_in(body, request)
    except (KeyError, ValueError, msgspec.DecodeError):
        action = ""
    if action not in _ACTIONS:
        raise bad_input("That is not an answer. Send action=done or action=snooze.")
    return action


def _action_in(body: bytes, request: Request) -> str:
    if not body:
        return "done"
    if request.headers.get("content-type", "").startswith("application/json"):
        return msgspec.json.decode(body, type=dict[str, str])["action"]
    return parse_qs(body.decode())["action"][0]
