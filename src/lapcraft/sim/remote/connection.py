"""JSON over HTTP, within limits. Whatever goes wrong becomes one short sentence."""

import json
import time
from typing import Any

import httpx

from lapcraft.sim.remote.access import KEY_VARIABLE
from lapcraft.sim.remote.address import Address
from lapcraft.sim.remote.no_answer import NoAnswer

MAX_REPLY_BYTES = 2**20
_MOST_QUOTED = 200
_HEADERS = {"accept": "application/json", "accept-encoding": "identity", "user-agent": "lapcraft"}


class JsonConnection:
    """One connection, which is kept open. No redirect is followed, so the key goes nowhere else."""

    def __init__(self, address: Address, key: str | None) -> None:
        self._key, self._trusted = key, address.trusted
        headers = _HEADERS | ({"authorization": f"Bearer {key}"} if key else {})
        # Given a transport, httpx takes no proxy from the environment.
        transport = httpx.HTTPTransport() if address.local else None
        try:
            self._http = httpx.Client(headers=headers, transport=transport, follow_redirects=False)
        except (ValueError, ImportError, httpx.InvalidURL):
            raise NoAnswer("the environment's proxy cannot be used. Check ALL_PROXY.") from None

    def close(self) -> None:
        self._http.close()

    def exchange(self, url: str, body: Any, timeout_s: float) -> Any:
        """Post the body or, with None, get the URL."""
        deadline, content = time.monotonic() + timeout_s, bytearray()
        late = NoAnswer(f"no reply came within {timeout_s:g} s. Check the service.")
        try:
            method = "GET" if body is None else "POST"
            with self._http.stream(method, url, json=body, timeout=timeout_s) as reply:
                for chunk in reply.iter_raw():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise late
                    if len(content) > MAX_REPLY_BYTES:
                        large = f"its reply is over {MAX_REPLY_BYTES:,} bytes. Check the URL."
                        raise NoAnswer(large, reply.status_code)
        except httpx.TimeoutException:
            raise late from None
        except httpx.ConnectError as error:
            reason = self.quoted(str(error).rpartition("] ")[2])
            raise NoAnswer(f"cannot connect ({reason}). Check that it is running.") from None
        except (httpx.InvalidURL, UnicodeError):
            raise NoAnswer("that is no valid URL. Check its spelling.") from None
        except httpx.HTTPError:  # Its text may quote the reply, escaped past recognition.
            raise NoAnswer("it hung up, or does not speak HTTP. Check the service.") from None
        try:
            document = json.loads(content)
        except (ValueError, RecursionError):
            document = None
        if not reply.is_success:
            raise NoAnswer(self._refusal(reply, document), reply.status_code)
        if document is None:
            raise NoAnswer("its reply is not JSON. Check the URL.", reply.status_code)
        return document

    def without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def quoted(self, text: str) -> str:
        """The service's own words, which may repeat the key: briefly, and on one line."""
        text = "".join(each if each.isprintable() else " " for each in self.without_key(text))
        return text if len(text) <= _MOST_QUOTED else text[:_MOST_QUOTED] + "…"

    def _refusal(self, reply: httpx.Response, document: Any) -> str:
        status = reply.status_code
        if 300 <= status < 400:
            place = self.quoted(reply.headers.get("location", "nowhere").partition("?")[0])
            return f"it redirects to {place}. Race that URL, if you trust it with the key."
        if status == 401 and self._key:
            return f"it refused the key (401). Check {KEY_VARIABLE}."
        if status == 401 and not self._trusted:
            return "it needs a key (401), and a typed URL gets none. Use `lapcraft race URL`."
        if status == 401:
            return f"it needs a key (401). Set {KEY_VARIABLE}."
        match document:
            case (
                {"error": {"details": [{"message": str(said)}, *_]}}
                | {"error": {"message": str(said)}}
                | {"detail": str(said)}
            ) if status != 404:
                return f"it replied {status}: {self.quoted(said)}"
        return f"it replied {status}. Check the {'URL' if status < 500 else 'service'}."
