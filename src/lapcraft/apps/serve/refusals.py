"""Why a request is refused, in the one shape that both protocols use."""

import json
from typing import Any

CODES = {
    400: "BadArgument",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    405: "MethodNotAllowed",
    408: "RequestTimeout",
    413: "RequestTooLarge",
    503: "ServiceUnavailable",
}
_MOST_SHOWN = 60


class Refusal(Exception):
    """`detail` is a word for programs to test; the message names the place and the remedy."""

    def __init__(self, detail: str, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.detail, self.status = detail, status

    def document(self) -> dict[str, Any]:
        details = [{"code": self.detail, "message": str(self)}]
        return {"error": {"code": CODES[self.status], "message": str(self), "details": details}}


def shown(value: Any) -> str:
    """A part of a request, briefly and as JSON spells it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    # JSON can spell half of a surrogate pair, which UTF-8 cannot.
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= _MOST_SHOWN else text[:_MOST_SHOWN] + "..."


def wrong_shape(place: str, value: Any, expected: str) -> Refusal:
    found = "is missing or null" if value is None else f"is {shown(value)}"
    return Refusal("InvalidShape", f"{place} {found}; expected {expected}.")
