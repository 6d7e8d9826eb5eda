"""One call to the box, over HTTP. Its refusal is ours; anything else is `box_unreachable`."""

from typing import Any, NamedTuple

from vyre_planner.host import Json
from vyre_planner.model.errors import PlannerError

_CONNECT_S = 5
_ANSWER_S = 120
"""A calendar sync may take this long."""


class Unanswered(PlannerError):
    """The request went out, so the box may have acted on it."""


class Box(NamedTuple):
    url: str
    token: str

    async def call(self, tool: str, input: Json) -> Any:
        import httpx

        timeout = httpx.Timeout(_ANSWER_S if ".calendar." in tool else 20, connect=_CONNECT_S)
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
