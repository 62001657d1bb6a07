"""The base of every model that guards a file, and its errors in users' words."""

import reprlib
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from lapcraft.errors import InputError, suggest


class Schema(BaseModel):
    """Frozen and finite. Keys match in any letter case, and a wrong one names its nearest."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        matched: dict[str, Any] = {}
        for key, value in data.items():
            name = plain_key(str(key))
            if name not in cls.model_fields:
                raise _key_error(key, f"no such key. {suggest(name, cls.model_fields)}")
            if name in matched:
                raise _key_error(key, "given twice. Remove one.")
            annotation = cls.model_fields[name].annotation
            if isinstance(value, bool) and annotation not in (bool, bool | None):
                raise _key_error(key, f"cannot be {str(value).lower()}. Give it a value.")
            if isinstance(value, str) and get_origin(annotation) is Literal:
                value = value.strip().lower()
                if value not in get_args(annotation):
                    choices = map(str, get_args(annotation))
                    raise _key_error(key, f'no such choice as "{value}". {suggest(value, choices)}')
            matched[name] = value
        return matched


def _key_error(key: str, problem: str) -> PydanticCustomError:
    return PydanticCustomError("key", "{problem}", {"key": key, "problem": problem})


def plain_key(key: str) -> str:
    """A key as the schemas spell it, however its case and hyphens were typed."""
    return key.strip().lower().replace("-", "_")


S = TypeVar("S", bound=BaseModel)


def parse(schema: type[S], data: Any, source: object) -> S:
    """Validate `data`, or raise an InputError that names `source` and the first wrong key."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
    keys = [str(key) for key in first["loc"] if "[" not in str(key)]
    if first["type"] == "key":
        keys.append(str(first["ctx"]["key"]))
        problem = first["msg"]
    elif first["type"] == "missing":
        problem = "missing. Add it."
    elif first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    else:
        expected = first["msg"].removeprefix("Input should be ").split(", unable to")[0]
        if first["type"] == "model_type":
            expected = "a table of keys and values"
        if not first["msg"].startswith("Input should be "):
            expected = f"another value ({expected})"
        problem = f"got {reprlib.repr(first['input'])}; expected {expected}."
    place = f", {'.'.join(keys)}" if keys else ""
    raise InputError(f"{source}{place}: {problem}")


def check_format(data: Any, name: str, version: int, source: object) -> None:
    """Refuse a stored document that is of another format, or from a newer Lapcraft."""
    found = data.get("format") if isinstance(data, dict) else None
    if found != name:
        seen = f"its format is {reprlib.repr(found)}" if found else 'it has no "format" key'
        raise InputError(f'{source}: not a "{name}" file ({seen}). Check the path.')
    stored = data.get("version")
    if type(stored) is not int or stored < 1:
        raise InputError(f'{source}: "version" must be a whole number, such as {version}.')
    if stored > version:
        raise InputError(
            f"{source}: format version {stored} is newer than this Lapcraft reads ({version}). "
            "Upgrade Lapcraft."
        )


def without_format(data: dict[str, Any], name: str, version: int, source: object) -> dict[str, Any]:
    """The other keys of a file that people write, in which format and version may be left out."""
    check_format({"format": name, "version": 1, **data}, name, version, source)
    return {key: value for key, value in data.items() if key not in ("format", "version")}
