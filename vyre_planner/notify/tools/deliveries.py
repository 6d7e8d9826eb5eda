"""Running a pass, seeing what became of each ring, and sending a failed one again."""

from vyre_planner.host import Caller, Json
from vyre_planner.notify import audit, eligibility
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.lines import Reply
from vyre_planner.notify.config import Config
from vyre_planner.notify.delivery import DELIVERY, State, delivery_of
from vyre_planner.notify.dispatch import RunOptions
from vyre_planner.notify.service import Service
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.tools.channels import check_caller
from vyre_planner.notify.transport import Transport


async def run(service: Service, given: inputs.Run, caller: Caller) -> Json:
    through = _unsaved_transport(service.config, given.through, caller) if given.through else None
    results = await service.worker.run_once(RunOptions(through, given.max_attempts))
    answer: Json = {"results": results}
    if isinstance(through, Reply):
        answer["messages"] = through.messages
    if problem := service.worker.problem:
        answer["problem"] = problem
    return answer


def _unsaved_transport(config: Config, through: inputs.Through, caller: Caller) -> Transport:
    if through.type == "reply":
        return Reply()
    kind = config.types[through.type]
    check_caller(kind, caller)
    return checked(kind, through.model_dump(exclude={"type"}, exclude_none=True))


async def list_all(service: Service, given: inputs.Deliveries, _: Caller) -> Json:
    await service.worker.flush()
    where = given.model_dump(include={"state", "item"}, exclude_none=True)
    page = await service.gateway.find(DELIVERY, where, descending=True, limit=given.limit + 1)
    deliveries = [delivery_of(record) for record in page.records[: given.limit]]
    if service.config.has_members and not (given.everyone or given.item):
        # A failure is the owner's to mend, whoever's item it is. No row has an item's words.
        seen = await audit.visible(service, None, (delivery.item for delivery in deliveries))
        deliveries = [d for d in deliveries if d.item in seen or d.state is State.FAILED]
    found = {"deliveries": [delivery.shown() for delivery in reversed(deliveries)]}
    return found | {"truncated": True} if len(page.records) > given.limit else found


async def read_audit(service: Service, given: inputs.Audit, _: Caller) -> Json:
    await service.worker.flush()
    page = audit.Page(given.after or 0, given.limit)
    return {"rows": await audit.of_owner(service, given.item, page, bool(given.everyone))}


async def status(service: Service, _: inputs.Status, __: Caller) -> Json:
    _context, gateway, config, worker = service
    await worker.flush()
    counts = {state: await gateway.count(DELIVERY, {"state": state}) for state in map(str, State)}
    return {
        "enabled": config.settings.enabled,
        "counts": counts,
        **counts,
        "last_pass": config.state.last_pass,
        "oldest_waiting": worker.oldest_waiting(),
        "stalled": worker.is_stalled(),
        "unreachable": config.why_unreachable(None) if config.settings.enabled else None,
    }


async def redrive(service: Service, given: inputs.Redrive, caller: Caller) -> Json:
    delivery = await service.worker.delivery(given.delivery)
    status = (await eligibility.read_statuses(service.context, [delivery]))[delivery.id]
    over = eligibility.ring_objection(delivery, status, service.context.clock.now())
    shown = (await service.worker.redrive(given.delivery, given.note, caller)).shown()
    return shown | {"warning": f"Nothing will be sent: {over.reason}."} if over else shown


async def dismiss(service: Service, given: inputs.Dismiss, caller: Caller) -> Json:
    return (await service.worker.dismiss(given.delivery, caller)).shown()


async def approve_fallback(service: Service, given: inputs.Fallback, _: Caller) -> Json:
    return (await service.worker.approve(given.delivery)).shown()
