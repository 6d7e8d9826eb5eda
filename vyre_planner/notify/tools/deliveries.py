"""Running a pass, seeing what became of each ring, and sending a failed one again."""

from typing import get_args

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Caller, Json
from vyre_planner.notify import audit, health
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.lines import Reply
from vyre_planner.notify.config import Channel
from vyre_planner.notify.delivery import DELIVERY, GUEST, Delivery, State, delivery_of
from vyre_planner.notify.dispatch import RunOptions
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.tools.channels import check_caller
from vyre_planner.notify.transport import Transport
from vyre_planner.notify.worker import Worker, run_once


async def run(worker: Worker, given: inputs.Run, caller: Caller) -> Json:
    options, transport = RunOptions(max_attempts=given.max_attempts), None
    if given.through:
        transport = _guest(worker, given.through, caller)
        channel = Channel(name=f"{GUEST}{transport.type}", type=transport.type)
        options.guests[channel.name] = channel, transport
    answer: Json = {"results": await run_once(worker, options)}
    if isinstance(transport, Reply):
        answer["messages"] = transport.messages
    return answer | {"problem": worker.problem} if worker.problem else answer


def _guest(worker: Worker, through: inputs.Through, caller: Caller) -> Transport:
    if through.type == "reply":
        return Reply()
    kind = worker.config.types[through.type]
    check_caller(kind, caller)
    return checked(kind, through.model_dump(exclude={"type"}, exclude_none=True))


async def _caught_up(worker: Worker) -> None:
    async with worker.paused(saved=False):
        pass


async def list_all(worker: Worker, given: inputs.Deliveries, _: Caller) -> Json:
    await _caught_up(worker)
    where = given.model_dump(include={"state", "item"}, exclude_none=True)
    page = await worker.gateway.find(DELIVERY, where, descending=True, limit=given.limit + 1)
    found = {"deliveries": [delivery_of(r).shown() for r in page.records[: given.limit]][::-1]}
    return found | {"truncated": True} if len(page.records) > given.limit else found


async def read_audit(worker: Worker, given: inputs.Audit, _: Caller) -> Json:
    await _caught_up(worker)
    return {"rows": await audit.rows(worker.gateway, given.item, given.after or 0, given.limit)}


async def status(worker: Worker, _: inputs.Status, __: Caller) -> Json:
    await _caught_up(worker)
    counts = {
        state: await worker.gateway.count(DELIVERY, {"state": state}) for state in get_args(State)
    }
    return {
        "enabled": worker.config.settings.enabled,
        "counts": counts,
        **counts,
        "last_pass": worker.config.state.last_pass,
        "oldest_waiting": min(
            (d.since for d in worker.outbox.queue.pending.values()), default=None
        ),
        "stalled": health.is_stalled(worker),
    }


async def _stored(worker: Worker, id: str) -> Delivery:
    record = (await worker.gateway.get([id])).get(id)
    if record is None or record.type != DELIVERY:
        raise PlannerError(
            "not_found", f"There is no delivery {quoted(id)}. See notify.deliveries."
        )
    return delivery_of(record)


async def redrive(worker: Worker, given: inputs.Redrive, caller: Caller) -> Json:
    async with worker.paused():
        delivery = await _stored(worker, given.delivery)
        if delivery.state != "failed":
            raise bad_input(
                f"{delivery.id} is {delivery.state}. Only a failed delivery can be redriven."
            )
        if not (worker.config.settings.enabled or delivery.is_guest):
            raise bad_input("Delivery is off, so nothing would send it. Enable it first.")
        later = {"message": delivery.message, "sends": {"gt": delivery.sends}}
        if delivery.message and await worker.gateway.count(DELIVERY, later):
            delivery.leave_message()
        delivery.attempts, delivery.since = 0, worker.context.clock.now()
        await worker.outbox.redrive(delivery, given.note, caller)
    worker.wake()
    return delivery.shown()


async def approve_fallback(worker: Worker, given: inputs.Fallback, _: Caller) -> Json:
    async with worker.paused():
        delivery = worker.outbox.queue.pending.get(given.delivery) or await _stored(
            worker, given.delivery
        )
        if delivery.wait == "gate":
            delivery.approved, delivery.wait, delivery.held, delivery.error = True, None, None, None
            worker.outbox.reschedule(delivery, worker.context.clock.now())
            await worker.outbox.save()
    worker.wake()
    return delivery.shown()
