"""The two protocols, from the client's side: a record of named numbers each way."""

from collections.abc import Mapping
from typing import Any

from lapcraft.sim.remote.address import Address
from lapcraft.sim.remote.no_answer import NoAnswer

LABEL = "Scored Labels"
"""The column in which an Azure ML service gives its prediction."""


def request(address: Address, readings: Mapping[str, float], car_id: str | None) -> dict[str, Any]:
    named = {"car_id": car_id} if car_id else {}
    if not address.azure:
        return {"readings": readings, **named}
    record = {name: repr(value) for name, value in readings.items()} | named
    table = {"ColumnNames": list(record), "Values": [list(record.values())]}
    return {"Inputs": {"input1": [record] if address.swagger else table}, "GlobalParameters": {}}


def record_in(address: Address, reply: Any) -> dict[str, Any]:
    """What the reply says, by name. A log's column replaces a control of the same name."""
    if not address.azure and isinstance(reply, dict):
        return reply | reply["columns"] if isinstance(reply.get("columns"), dict) else reply
    match reply:
        case {"Results": {"output1": [dict(record)]}}:
            return {str(name): value for name, value in record.items()}
        case {
            "Results": {"output1": {"value": {"ColumnNames": list(names), "Values": [list(row)]}}}
        } if len(names) == len(row):
            return dict(zip(map(str, names), row, strict=True))
    expected = "Results.output1 with one row" if address.azure else '{"steering": NUMBER, …}'
    raise NoAnswer(f"its reply is not the protocol's; expected {expected}. Check the URL.")
