"""`POST /predict`: named readings for one car, or for a batch."""

from typing import Any

from lapcraft.apps.serve.memories import CarKey, read_car_id
from lapcraft.apps.serve.refusals import Refusal, shown, wrong_shape
from lapcraft.apps.serve.service import Service, check_batch, in_units

_KEYS = frozenset(("readings", "car_id", "reset"))
_FORM = '{"readings": {"NAME": NUMBER, ...}}'


def predict(service: Service, body: Any) -> dict[str, Any]:
    if type(body) is not dict or "batch" not in body:
        row, car = _question(service, body, "")
        return _answer(service, *service.answer([row], [car])[0])
    batch = body["batch"]
    if type(batch) is not list:
        raise wrong_shape("batch", batch, f"a list of {_FORM}")
    if len(body) > 1:
        other = next(key for key in body if key != "batch")
        raise Refusal("InvalidShape", f"{shown(other)} is beside batch. Put it in each row.")
    check_batch(batch)
    asked = [_question(service, each, f"batch[{number}]: ") for number, each in enumerate(batch)]
    controls = service.answer([row for row, _ in asked], [car for _, car in asked])
    return {"answers": [_answer(service, *each) for each in controls]}


def _question(service: Service, asked: Any, place: str) -> tuple[list[float], CarKey]:
    if type(asked) is not dict:
        raise wrong_shape(place.removesuffix(": ") or "The body", asked, _FORM)
    readings, reset = asked.get("readings"), asked.get("reset", False)
    if type(readings) is not dict:
        raise wrong_shape(f"{place}readings", readings, _FORM)
    if not asked.keys() <= _KEYS:
        other = next(key for key in asked if key not in _KEYS)
        problem = f"{place}{shown(other)} is no key of a request. Use readings, car_id and reset."
        raise Refusal("InvalidShape", problem)
    if type(reset) is not bool:
        raise wrong_shape(f"{place}reset", reset, "true or false")
    return service.row(readings, place), CarKey(read_car_id(asked.get("car_id"), place), reset)


def _answer(service: Service, steering: float, pedal: float) -> dict[str, Any]:
    answer: dict[str, Any] = {"steering": steering, "pedal": pedal}
    if service.columns:
        answer["columns"] = {f.name: in_units(f, steering, pedal) for f in service.columns}
    return answer
