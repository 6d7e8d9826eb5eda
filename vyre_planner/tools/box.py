"""One call to the box, over HTTP. Its refusal is ours; anything else is `box_unreachable`."""

from typing import Any, NamedTuple

from vyre_planner.errors import PlannerError
from vyre_planner.host import Json

# An add is tried twice, and both tries end before a command gives up on its own daemon.
_CONNECT_S = 4
_ANSWER_S = 10
_LONG_ANSWER_S = 300
"""For a calendar's sync, an export or an import."""


class Unanswered(PlannerError):
    """The request went out, so the box may have acted on it."""


class Box(NamedTuple):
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
