"""JSON bodies: a request's, read within limits and with nothing left to guess, and a reply's."""

import json
from collections import Counter
from typing import Any

import numpy as np
from pydantic_core import to_json
from starlette.responses import Response
from starlette.types import Receive, Scope

from lapcraft.apps.serve import limits
from lapcraft.apps.serve.refusals import Refusal, shown


def reply(document: Any, status: int = 200) -> Response:
    """A response of compact JSON, on one line."""
    return Response(to_json(document), status, media_type="application/json")


def refuse(refusal: Refusal) -> Response:
    response = reply(refusal.document(), refusal.status)
    if refusal.status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response


async def read_body(scope: Scope, receive: Receive) -> bytes:
    """A body is counted as it comes, since a chunked one does not say how long it is."""
    for name, value in scope["headers"]:
        if name == b"content-length" and int(value) > limits.BODY_BYTES:
            raise _too_large()
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limits.BODY_BYTES:
            raise _too_large()
        if not message.get("more_body"):
            return bytes(body)
    raise Refusal("InvalidJson", "The connection closed before the body ended.")


def _too_large() -> Refusal:
    limit = f"{limits.BODY_BYTES:,} bytes"
    return Refusal("BodyTooLarge", f"The body is over {limit}. Send fewer rows at a time.", 413)


def parse_json(body: bytes) -> Any:
    """NaN and Infinity are let through, since games send them for a ray that meets nothing."""
    if body.count(b"[") + body.count(b"{") > limits.NESTING and _depth(body) > limits.NESTING:
        raise Refusal("InvalidJson", f"The JSON is nested over {limits.NESTING} deep. Flatten it.")
    try:
        return _DECODER.decode(body.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        problem = f"byte {error.start} is not UTF-8"
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        problem = f"{error.msg.removesuffix(' at')} at {place}" if body else "it is empty"
    except ValueError:
        problem = "a number has thousands of digits"
    raise Refusal("InvalidJson", f"The body is not JSON: {problem}. /docs has an example.")


def _depth(body: bytes) -> int:
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    outside_strings = np.frombuffer(b"".join(unescaped.split(b'"')[::2]), np.uint8)
    return int(_DEEPENS[outside_strings].cumsum(dtype=np.int32).max(initial=0))


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keyed = dict(pairs)
    if len(keyed) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise Refusal("DuplicateKey", f"The key {shown(twice)} is given twice. Remove one.")
    return keyed


_DECODER = json.JSONDecoder(object_pairs_hook=_each_key_once)
_DEEPENS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)
