"""Running a pass, seeing what became of each ring, and sending a failed one again."""

from typing import get_args

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Caller, Json
from vyre_planner.notify import alarms, audit, passes
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.lines import Reply
from vyre_planner.notify.delivery import DELIVERY, GUEST, Delivery, State, delivery_of
from vyre_planner.notify.directory import Channel
from vyre_planner.notify.dispatch import Terms
from vyre_planner.notify.pump import Pump
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.tools.channels import check_caller
from vyre_planner.notify.transport import Transport


async def run(pump: Pump, given: inputs.Run, caller: Caller) -> Json:
    terms, transport = Terms(max_attempts=given.max_attempts), None
    if given.through:
        transport = _guest(pump, given.through, caller)
        channel = Channel(name=f"{GUEST}{transport.type}", type=transport.type)
        terms.guests[channel.name] = channel, transport
    answer: Json = {"results": await passes.run(pump, terms)}
    if isinstance(transport, Reply):
        answer["messages"] = transport.messages
    return answer | {"problem": pump.problem} if pump.problem else answer


def _guest(pump: Pump, through: inputs.Through, caller: Caller) -> Transport:
    if through.type == "reply":
        return Reply()
    kind = pump.directory.types[through.type]
    check_caller(kind, caller)
    return checked(kind, through.model_dump(exclude={"type"}, exclude_none=True))


async def _caught_up(pump: Pump) -> None:
    async with pump.paused(saved=False):
        pass


async def list_all(pump: Pump, given: inputs.Deliveries, _: Caller) -> Json:
    await _caught_up(pump)
    where = given.model_dump(include={"state", "item"}, exclude_none=True)
    page = await pump.gateway.find(DELIVERY, where, descending=True, limit=given.limit + 1)
    found = {"deliveries": [delivery_of(r).shown() for r in page.records[: given.limit]][::-1]}
    return found | {"truncated": True} if len(page.records) > given.limit else found


async def read_audit(pump: Pump, given: inputs.Audit, _: Caller) -> Json:
    await _caught_up(pump)
    return {"rows": await audit.rows(pump.gateway, given.item, given.after or 0, given.limit)}


async def status(pump: Pump, _: inputs.Status, __: Caller) -> Json:
    await _caught_up(pump)
    counts = {
        state: await pump.gateway.count(DELIVERY, {"state": state}) for state in get_args(State)
    }
    return {
        "enabled": pump.directory.settings.enabled,
        "counts": counts,
        **counts,
        "last_pass": pump.directory.state.last_pass,
        "oldest_waiting": min((d.since for d in pump.ledger.queue.pending.values()), default=None),
        "stalled": alarms.is_stalled(pump),
    }


async def _stored(pump: Pump, id: str) -> Delivery:
    record = (await pump.gateway.get([id])).get(id)
    if record is None or record.type != DELIVERY:
        raise PlannerError(
            "not_found", f"There is no delivery {quoted(id)}. See notify.deliveries."
        )
    return delivery_of(record)


async def redrive(pump: Pump, given: inputs.Redrive, caller: Caller) -> Json:
    async with pump.paused():
        delivery = await _stored(pump, given.delivery)
        if delivery.state != "failed":
            raise bad_input(
                f"{delivery.id} is {delivery.state}. Only a failed delivery can be redriven."
            )
        if not (pump.directory.settings.enabled or delivery.is_guest):
            raise bad_input("Delivery is off, so nothing would send it. Enable it first.")
        later = {"message": delivery.message, "sends": {"gt": delivery.sends}}
        if delivery.message and await pump.gateway.count(DELIVERY, later):
            delivery.leave_message()
        delivery.attempts, delivery.since = 0, pump.context.clock.now()
        await pump.ledger.redrive(delivery, given.note, caller)
    pump.kick()
    return delivery.shown()


async def approve_fallback(pump: Pump, given: inputs.Fallback, _: Caller) -> Json:
    async with pump.paused():
        delivery = pump.ledger.queue.pending.get(given.delivery) or await _stored(
            pump, given.delivery
        )
        if delivery.wait == "gate":
            delivery.approved, delivery.wait, delivery.held, delivery.error = True, None, None, None
            pump.ledger.reschedule(delivery, pump.context.clock.now())
            await pump.ledger.save()
    pump.kick()
    return delivery.shown()
