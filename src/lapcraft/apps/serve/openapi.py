"""The OpenAPI document, with one driver's own field names."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, TypeAlias

from lapcraft.apps.serve import azure, limits
from lapcraft.apps.serve.fields import CONTROL_FIELDS, ServedField
from lapcraft.apps.serve.refusals import CODES
from lapcraft.apps.serve.service import Service
from lapcraft.sim.remote.protocols import LABEL

Json: TypeAlias = dict[str, Any]
_TEXT = {"type": "string"}
_READING = {"type": ["number", "null"]}
_NUMERAL = {"type": ["string", "number", "null"]}


def openapi(service: Service, needs_key: bool) -> Json:
    keyed: Json = {"security": [{"key": []}]} if needs_key else {}
    description = _operation("describe", "The driver's inputs, outputs, car and rules", _object({}))
    health = _operation("health", "Whether the service is up", _object({"status": _TEXT}))
    return {
        "openapi": "3.1.0",
        "info": {"title": f"A {service.driver.driver.kind} driver", "version": version("lapcraft")},
        "paths": {
            "/predict": {"post": _predict(service) | keyed},
            azure.PATH: {"post": _execute(service) | keyed},
            "/driver": {"get": description | keyed},
            "/health": {"get": health},
        },
        "components": {
            "schemas": _schemas(service),
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _predict(service: Service) -> Json:
    one = {"readings": _example(service)}
    first, second = ({**one, "car_id": n} if service.remembers else one for n in (1, 2))
    return _operation(
        "predict",
        "Steering and pedal for one car, or for a batch",
        {"oneOf": [_named("Answer"), _object({"answers": _list(_named("Answer"))})]},
        requestBody=_body(
            {"oneOf": [_named("Question"), _object({"batch": _batch(_named("Question"))})]},
            {"single": first, "batch": {"batch": [first, second]}},
        ),
    )


def _execute(service: Service) -> Json:
    record = {name: f"{value:.15g}" for name, value in _example(service).items()}
    asked = _object({"ColumnNames": _list(_TEXT), "Values": _batch(_list({}))})
    inputs = _object({"input1": {"oneOf": [asked, _batch(_named("Record"))]}})
    names = {"ColumnNames": _list(_TEXT), "ColumnTypes": _list(_TEXT)}
    table = _object({"type": _TEXT, "value": _object(names | {"Values": _list(_list(_TEXT))})})
    results = _object({"output1": {"oneOf": [table, _list(_object({LABEL: _TEXT}))]}})
    forms = {
        "table": {"ColumnNames": [*record], "Values": [[*record.values()]]},
        "swagger": [record],
    }
    places = [
        {"name": name, "in": "path", "required": True, "schema": _TEXT, "example": "any"}
        for name in ("workspace", "service")
    ]
    options = [
        {"name": name, "in": "query", "schema": _TEXT | {"enum": [value]}}
        for name, value in azure.OPTIONS.items()
    ]
    return _operation(
        "execute",
        f"Azure ML Studio (classic): {service.label.name} as {LABEL}",
        _object({"Results": results}),
        description="input1 is a table, or with format=swagger a list of records.",
        parameters=places + options,
        requestBody=_body(
            _object({"Inputs": inputs}, {"GlobalParameters": _object({})}),
            {
                name: {"Inputs": {"input1": form}, "GlobalParameters": {}}
                for name, form in forms.items()
            },
        ),
    )


def _schemas(service: Service) -> Json:
    memory = {
        "car_id": {"type": ["string", "integer"], "description": "Whose memory to use."},
        "reset": {"type": "boolean", "description": "Forget this car first."},
    }
    controls = _numbers(CONTROL_FIELDS, {"type": "number", "minimum": -1, "maximum": 1})
    columns = {"columns": _object(_numbers(service.columns))} if service.columns else {}
    fault = {"code": _TEXT, "message": _TEXT}
    return {
        "Readings": _object(_numbers(service.inputs, _READING)),
        "Record": _object(_numbers(service.inputs, _NUMERAL)),
        "Question": _object({"readings": _named("Readings")}, memory),
        "Answer": _object(controls | columns),
        "Error": _object({"error": _object(fault | {"details": _list(_object(fault))})}),
    }


def _example(service: Service) -> dict[str, float]:
    """A car at rest, with each ray a few of its lengths long."""
    clear_m = 5 * service.driver.car.length_m
    return {
        field.name: float(f"{field.holding(min(field.range_m or 0, clear_m)):.6g}")
        for field in service.inputs
    }


def _operation(name: str, summary: str, answer: Json, **more: Any) -> Json:
    refusals = ", ".join(f"{status} {code}" for status, code in CODES.items())
    responses = {
        "200": {"description": "The answer", "content": _content(answer)},
        "default": {"description": refusals, "content": _content(_named("Error"))},
    }
    return {"operationId": name, "summary": summary, **more, "responses": responses}


def _body(schema: Json, examples: Json) -> Json:
    values = {name: {"value": value} for name, value in examples.items()}
    return {"required": True, "content": _content(schema, examples=values)}


def _content(schema: Json, **more: Json) -> Json:
    return {"application/json": {"schema": schema, **more}}


def _numbers(fields: Iterable[ServedField], schema: Json | None = None) -> Json:
    return {f.name: (schema or {"type": "number"}) | {"description": f.about} for f in fields}


def _object(required: Json, optional: Json | None = None) -> Json:
    return {"type": "object", "required": [*required], "properties": required | (optional or {})}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _batch(items: Json) -> Json:
    return _list(items) | {"maxItems": limits.BATCH_ROWS}


def _named(schema: str) -> Json:
    return {"$ref": f"#/components/schemas/{schema}"}
