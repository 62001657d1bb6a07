"""One service, asked one question at a time. This waits for each answer; `Mailbox` does not."""

import math
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from lapcraft.io.errors import InputError
from lapcraft.model.drivers.columns import Column
from lapcraft.model.sensors.rays import is_ray
from lapcraft.sim.remote import protocols
from lapcraft.sim.remote.address import Address
from lapcraft.sim.remote.connection import JsonConnection
from lapcraft.sim.remote.description import Description, read_description
from lapcraft.sim.remote.no_answer import NoAnswer

FIRST_WAIT_S = 10.0
"""For the requests before a race, to a service that may have to wake up."""


class ServiceFormat(NamedTuple):
    """The names and units in which a service is asked, and answers."""

    inputs: tuple[Column, ...]
    outputs: tuple[Column, ...]
    """Each must be in every reply."""
    remembers: bool = False
    """Whether it is told which car is asking."""
    query: str = ""
    """Added to the URL's own."""


class Client:
    """One thread at a time."""

    def __init__(self, address: Address, terms: ServiceFormat) -> None:
        self.address, self.terms = address, terms
        with _as_bad_input(address):
            self._connection = JsonConnection(address, address.key)
        self._url = _with_query(address.url, address.query, terms.query)

    def close(self) -> None:
        self._connection.close()

    def check(self, timeout_s: float = FIRST_WAIT_S) -> None:
        """Ask a trial question, and raise an InputError unless the answer would drive a car."""
        moment = {column.means: float(is_ray(column.means)) for column in self.terms.inputs}
        with _as_bad_input(self.address):
            self.ask(moment, None, timeout_s)

    def new_car(self) -> str | None:
        """An id of which the service remembers nothing, if it needs one."""
        return uuid.uuid4().hex if self.terms.remembers else None

    def ask(
        self, moment: Mapping[str, float], car_id: str | None, timeout_s: float
    ) -> tuple[float, float]:
        """Steering and pedal in −1..1, or NoAnswer. `moment` has what each input means."""
        readings = {c.name: moment[c.means] * c.scale + c.offset for c in self.terms.inputs}
        body = protocols.request(self.address, readings, car_id)
        record = protocols.record_in(
            self.address, self._connection.exchange(self._url, body, timeout_s)
        )
        said = {
            c.means: (self._number(record, c.name) - c.offset) / c.scale for c in self.terms.outputs
        }
        halves = _within(said.get("throttle", 0.0), 0.0) - _within(said.get("brake", 0.0), 0.0)
        return _within(said.get("steering", 0.0), -1.0), _within(said.get("pedal", halves), -1.0)

    def _number(self, record: dict[str, Any], name: str) -> float:
        shown = self._connection.quoted(name)
        if name not in record:
            others = self._connection.quoted(", ".join(record)) or "nothing"
            raise NoAnswer(f'its reply has no "{shown}"; it has {others}. Check the URL.')
        value = record[name]
        try:
            number = float(value) if type(value) in (float, int, str) else math.nan
        except (ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            given = "a list or table" if isinstance(value, list | dict) else str(value)
            given = self._connection.quoted(given) if value not in (None, "") else "empty"
            raise NoAnswer(f'its "{shown}" is {given}; expected a finite number. Check its model.')
        return number


def describe(address: Address) -> Description | None:
    """None if the service is there, but says nothing of itself."""
    with _as_bad_input(address):
        connection = JsonConnection(address, address.key)
        try:
            url = _with_query(f"{address.root}/driver", "" if address.azure else address.query)
            return read_description(
                connection.exchange(url, None, FIRST_WAIT_S), url.partition("?")[0]
            )
        except InputError as error:
            raise InputError(connection.without_key(str(error))) from None
        except NoAnswer as error:
            # Azure's key is for one route, so a refusal of this one says nothing about the key.
            if error.status is None or (error.status == 401 and not address.azure):
                raise
            return None
        finally:
            connection.close()


@contextmanager
def _as_bad_input(address: Address) -> Iterator[None]:
    try:
        yield
    except NoAnswer as error:
        raise InputError(f"{address.label}: {error}", code="service") from None


def _with_query(url: str, *queries: str) -> str:
    return f"{url}?{'&'.join(filter(None, queries))}".removesuffix("?")


def _within(control: float, least: float) -> float:
    return min(max(control, least), 1.0)
