"""The request-response protocol of Azure ML Studio (classic), in its table and swagger forms."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from lapcraft.apps.serve.fields import CONTROL_FIELDS, ServedField
from lapcraft.apps.serve.memories import CarKey, read_car_id
from lapcraft.apps.serve.refusals import Refusal, shown, wrong_shape
from lapcraft.apps.serve.service import Service, check_batch, in_units
from lapcraft.sim.remote.protocols import LABEL

PATH = "/workspaces/{workspace}/services/{service}/execute"
OPTIONS = {"api-version": "2.0", "format": "swagger", "outputs": "all"}
"""The one value that each may have, if it is in the query."""
_TABLE = '{"ColumnNames": [...], "Values": [[...]]}'


def execute(service: Service, body: Any, query: Mapping[str, str]) -> dict[str, Any]:
    for option, allowed in OPTIONS.items():
        if query.get(option, allowed).lower() != allowed:
            problem = f"{option} is {shown(query[option])}; expected {allowed}, or leave it out."
            raise Refusal("InvalidOption", problem)
    if type(body) is not dict:
        raise wrong_shape("The body", body, '{"Inputs": {"input1": ...}}')
    if type(inputs := body.get("Inputs")) is not dict:
        raise wrong_shape("Inputs", inputs, '{"input1": ...}')
    swagger, label_only = "format" in query, "outputs" not in query
    records = (_records if swagger else _table)(inputs.get("input1"))

    rows, cars = [], []
    for number, record in enumerate(records):
        place = f"input1, row {number}: "
        rows.append(service.row(record, place, label_only))
        cars.append(CarKey(read_car_id(record.get("car_id"), place) if service.remembers else None))
    outputs = {LABEL: service.label} if label_only else all_outputs(service)
    values = [
        [repr(in_units(field, *controls)) for field in outputs.values()]
        for controls in service.answer(rows, cars)
    ]
    if swagger:
        return {"Results": {"output1": [dict(zip(outputs, row, strict=True)) for row in values]}}
    # Clients cut the answer out with a pattern, which needs Values to come last.
    table = {"ColumnNames": [*outputs], "ColumnTypes": ["Double"] * len(outputs), "Values": values}
    return {"Results": {"output1": {"type": "table", "value": table}}}


def all_outputs(service: Service) -> dict[str, ServedField]:
    """A log's column replaces a control of the same name."""
    return {LABEL: service.label} | {f.name: f for f in (*CONTROL_FIELDS, *service.columns)}


def _records(given: Any) -> list[dict[str, Any]]:
    if type(given) is not list:
        raise wrong_shape("Inputs.input1", given, "a list of records, since format is swagger")
    check_batch(given)
    for number, record in enumerate(given):
        if type(record) is not dict:
            raise wrong_shape(f"input1, row {number}", record, '{"NAME": "NUMBER", ...}')
    return given


def _table(given: Any) -> list[dict[str, Any]]:
    if type(given) is not dict:
        raise wrong_shape("Inputs.input1", given, f"{_TABLE}, or format=swagger in the query")
    names, rows = given.get("ColumnNames"), given.get("Values")
    if type(names) is not list or any(type(name) is not str for name in names):
        raise wrong_shape("input1.ColumnNames", names, "a list of names in quotes")
    if len(set(names)) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise Refusal("DuplicateKey", f"ColumnNames has {shown(twice)} twice. Remove one.")
    if type(rows) is not list:
        raise wrong_shape("input1.Values", rows, "a list of rows")
    check_batch(rows)
    for number, row in enumerate(rows):
        if type(row) is not list:
            raise wrong_shape(f"input1, row {number}", row, "a list: Values is a list of lists")
        if len(row) != len(names):
            counts = f"{len(row)} values for {len(names)} ColumnNames"
            raise Refusal("InvalidShape", f"input1, row {number} has {counts}. Give one for each.")
    return [dict(zip(names, row, strict=True)) for row in rows]
