"""Whose rules apply to a call."""

from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, code_of, quoted
from vyre_planner.host import Caller, Context, person_of, token_of
from vyre_planner.model.actor import Actor, caller_of
from vyre_planner.tools.inputs import As


def actor_of(context: Context, caller: Caller, acting_as: As | None) -> Actor:
    actor = _actor(caller)
    if acting_as is None:
        return actor
    actor.check_person("call as another")
    try:
        agent = _actor(context.caller(caller_of(acting_as.source.strip())))
    except Exception as error:
        if code_of(error) is None:
            raise
        message = f'as.source cannot be {quoted(acting_as.source)}. Try "mcp" or "agent:NAME".'
        raise bad_input(message) from None
    if not actor.may_stand_for(agent.name):
        message = f"{actor.name} may not call as {agent.name}. Leave as out, or name an agent."
        raise PlannerError("denied", message)
    named = "name" in acting_as.model_fields_set and agent.label is not None
    return replace(agent, label=acting_as.name) if named else agent


def _actor(caller: Caller) -> Actor:
    return Actor(
        caller.name, caller.source, caller.label, caller.is_person, caller.is_agent, caller.source,
        person=person_of(caller), device=token_of(caller),
    )  # fmt: skip
