"""While this machine is paired, the planner's tools run on the box, and nothing rings here."""

import hashlib
import json
import secrets
from typing import Any, NamedTuple

from vyre_planner.errors import PlannerError
from vyre_planner.host import Json
from vyre_planner.model.actor import Actor
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.state import STATE, entry_id
from vyre_planner.tools.inputs import Call
from vyre_planner.when.wall import MINUTE

# An add is tried twice, and both tries end before a command gives up on its own daemon.
_CONNECT_S = 4
_ANSWER_S = 10
_LONG_ANSWER_S = 300
"""For a calendar's sync, an export or an import."""


class Unanswered(PlannerError):
    """The request went out, so the box may have acted on it."""


class Box(NamedTuple):
    """The box's refusal of a call is ours. Any other failure is `box_unreachable`."""

    url: str
    token: str

    async def call(self, tool: str, input: Json) -> Any:
        import httpx

        is_quick = tool.rpartition(".")[0] in ("planner", "link")
        timeout = httpx.Timeout(_ANSWER_S if is_quick else _LONG_ANSWER_S, connect=_CONNECT_S)
        # Loading the certificates takes longer than a call over plain HTTP, which needs none.
        secure = self.url.startswith("https:")
        try:
            async with httpx.AsyncClient(timeout=timeout, verify=secure, trust_env=secure) as http:
                headers = {"Authorization": f"Bearer {self.token}"}
                reply = await http.post(f"{self.url}/v1/tools/{tool}", json=input, headers=headers)
            body = reply.json() if reply.status_code != 401 else {}
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise PlannerError("box_unreachable", self._why(f"{error}" or "timed out")) from None
        except (httpx.HTTPError, ValueError):
            raise Unanswered("box_unreachable", self._why("no whole answer came")) from None
        if reply.status_code == 401:
            raise PlannerError(
                "denied",
                f"The box at {self.url} does not take this token. "
                "Make one there with planner token create cli, and pair with it.",
            )
        match body:
            case {"data": data}:
                return data
            case {"error": {"code": str(code), "message": str(message)}}:
                raise PlannerError(code, message)
        raise Unanswered("box_unreachable", self._why("what answered is not a planner"))

    def _why(self, cause: str) -> str:
        return (
            f"The box at {self.url} is out of reach ({cause}). Nothing was saved here. "
            "Try again, or go standalone with planner pair --remove."
        )


_ENTRY = "link"
_RETRY_MS = 5 * MINUTE


class Link:
    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.box: Box | None = None
        self.instance = secrets.token_hex(8)
        """Tells this running planner from any other, so that it never pairs with itself."""
        self._unsure: dict[str, tuple[str, int]] = {}
        """Adds that got no answer, by a digest of their input: the key sent, and when."""
        self._stored = False

    async def load(self) -> None:
        record = (await self.scheduler.repository.gateway.get([entry_id(_ENTRY)])).get(
            entry_id(_ENTRY)
        )
        if record:
            data, token = record.data["data"], record.data.get("secret")
            self._stored, self._unsure = True, data["unsure"]
            self._use(Box(data["url"], token) if token else None)

    def _use(self, box: Box | None) -> None:
        self.box = box
        self.scheduler.queue.mute(box is not None)

    async def save(self, box: Box | None) -> None:
        gateway = self.scheduler.repository.gateway
        data = {"url": box and box.url, "unsure": self._unsure}
        record = {"name": _ENTRY, "data": data, "secret": box and box.token}
        transaction = gateway.transaction()
        if self._stored:
            transaction.update(STATE, entry_id(_ENTRY), record)
        else:
            transaction.create(STATE, record, entry_id(_ENTRY))
        await gateway.save(transaction)
        self._stored = True
        self._use(box)

    async def forward(self, box: Box, tool: str, input: Call, actor: Actor) -> Any:
        given = input.model_dump(by_alias=True, exclude_unset=True, exclude={"as_"})
        if not actor.is_person:
            given["as"] = {"source": actor.source, "name": actor.label}
        if tool != "planner.add":
            return await box.call(tool, given)
        return await self._add(box, given)

    async def _add(self, box: Box, given: Json) -> Any:
        """An add that got no answer keeps its key for a while, so saying it again adds one."""
        key = given.pop("idempotency_key", None) or secrets.token_hex(16)
        digest = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()
        now = self.scheduler.now()
        self._unsure = {d: sent for d, sent in self._unsure.items() if now - sent[1] < _RETRY_MS}
        given["idempotency_key"] = key = self._unsure.get(digest, (key,))[0]
        try:
            item = await box.call("planner.add", given)
        except Unanswered as first:
            try:
                item = await box.call("planner.add", given)
            except PlannerError as second:
                self._unsure[digest] = (key, now)
                await self.save(self.box)
                raise first if second.code == "box_unreachable" else second from None
        if self._unsure.pop(digest, None):
            await self.save(self.box)
        return item
