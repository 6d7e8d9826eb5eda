"""While this machine is paired, the planner's tools run on the box and its own scheduler idles."""

import hashlib
import json
import secrets
from typing import Any

from vyre_planner.errors import PlannerError
from vyre_planner.host import Json
from vyre_planner.model.who import Who
from vyre_planner.store.live import Live
from vyre_planner.store.marks import STATE, mark_id
from vyre_planner.tools.box import Box, Unanswered
from vyre_planner.tools.inputs import Call
from vyre_planner.when.wall import MINUTE

_MARK = "link"
_RETRY_MS = 5 * MINUTE


class Link:
    def __init__(self, live: Live) -> None:
        self.live = live
        self.box: Box | None = None
        self.instance = secrets.token_hex(8)
        """Tells this running planner from any other, so that it never pairs with itself."""
        self._unsure: dict[str, tuple[str, int]] = {}
        """Adds that got no answer, by a digest of their input: the key sent, and when."""
        self._stored = False

    async def load(self) -> None:
        record = (await self.live.shelf.gateway.get([mark_id(_MARK)])).get(mark_id(_MARK))
        if record:
            data, token = record.data["data"], record.data.get("secret")
            self._stored, self._unsure = True, data["unsure"]
            self._use(Box(data["url"], token) if token else None)

    def _use(self, box: Box | None) -> None:
        self.box = box
        self.live.queue.idle = box is not None or self.live.context.passive

    async def save(self, box: Box | None) -> None:
        gateway = self.live.shelf.gateway
        data = {"url": box and box.url, "unsure": self._unsure}
        record = {"name": _MARK, "data": data, "secret": box and box.token}
        transaction = gateway.transaction()
        if self._stored:
            transaction.update(STATE, mark_id(_MARK), record)
        else:
            transaction.create(STATE, record, mark_id(_MARK))
        await gateway.save(transaction)
        self._stored = True
        self._use(box)

    async def forward(self, box: Box, tool: str, input: Call, who: Who) -> Any:
        given = input.model_dump(by_alias=True, exclude_unset=True, exclude={"as_"})
        if not who.is_person:
            given["as"] = {"source": who.source, "name": who.label}
        if tool != "planner.add":
            return await box.call(tool, given)
        return await self._add(box, given)

    async def _add(self, box: Box, given: Json) -> Any:
        """An add that got no answer keeps its key for a while, so saying it again adds one."""
        key = given.pop("idempotency_key", None) or secrets.token_hex(16)
        digest = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()
        now = self.live.now()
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
