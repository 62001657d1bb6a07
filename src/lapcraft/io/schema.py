"""The base of every model that guards a file, and its errors in users' words."""

import re
import reprlib
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    FailFast,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from lapcraft.io.errors import InputError, suggest

_EXPECTED = {
    "greater_than_equal": "{ge:.15g} or more",
    "greater_than": "more than {gt:.15g}",
    "less_than_equal": "{le:.15g} or less",
    "less_than": "less than {lt}",
    "int_from_float": "a whole number",
    "int_parsing": "a whole number",
    "float_parsing": "a plain number, with no unit",
    "bool_parsing": "true or false",
    "string_type": "text in quotes",
    "model_type": "a table of keys and values",
    "tuple_type": "a list in [brackets], or tables under [[double brackets]]",
    "too_short": "a list of {min_length} or more",
}


class Schema(BaseModel):
    """Frozen and finite. Keys match in any letter case, and a wrong one names its nearest."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """A list stops at its first fault. A fault for each entry could take gigabytes."""
        for field in cls.model_fields.values():
            if _is_list(field.annotation):
                field.metadata.append(FailFast())

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        matched: dict[str, Any] = {}
        fields = cls.model_fields
        for key, value in data.items():
            name = plain_key(str(key))
            if name not in fields:
                raise _key_error(key, f"no such key. {suggest(name, fields)}")
            if name in matched:
                raise _key_error(key, "given twice. Remove one.")
            annotation = fields[name].annotation
            if _holds_bool(value) and annotation not in (bool, bool | None):
                raise _key_error(key, "cannot be true or false. Give it a value.")
            if isinstance(value, str) and get_origin(annotation) is Literal:
                value = value.strip().lower()
                if value not in get_args(annotation):
                    choices = map(str, get_args(annotation))
                    raise _key_error(key, f'no such choice as "{value}". {suggest(value, choices)}')
            matched[name] = value
        return matched


class Sourced(Schema):
    """A table with a `source`, which may be given by that alone."""

    @model_validator(mode="wrap")
    @classmethod
    def _a_name_alone(cls, data: Any, handler: Any) -> Any:
        return handler({"source": data} if isinstance(data, str) else data)


def _is_list(annotation: Any) -> bool:
    """Whether it is a list or a tuple, perhaps optional."""
    either = get_origin(annotation) in (Union, UnionType)
    kinds = {
        get_origin(kind) or kind for kind in (get_args(annotation) if either else [annotation])
    }
    return kinds - {NoneType} in ({list}, {tuple})


def _holds_bool(value: Any) -> bool:
    """Pydantic would take true for 1."""
    return bool in map(type, value if isinstance(value, list) else [value])


def _key_error(key: str, problem: str) -> PydanticCustomError:
    return PydanticCustomError("key", "{problem}", {"key": key, "problem": problem})


def plain_key(key: str) -> str:
    """A key as the schemas spell it, however its case and hyphens were typed."""
    return key.strip().lower().replace("-", "_")


def one_of(key: str, *schemas: type[Schema]) -> BeforeValidator:
    """For `Annotated[A | B, one_of("kind", A, B)]`: `key` chooses, and the first is the default."""
    named = {name: each for each in schemas for name in get_args(each.model_fields[key].annotation)}

    def validate(data: Any) -> Schema:
        if not isinstance(data, dict):
            return data if isinstance(data, schemas) else schemas[0].model_validate(data)
        given = (value for name, value in data.items() if plain_key(str(name)) == key)
        choice = str(next(given, next(iter(named)))).strip().lower()
        if choice not in named:
            raise _key_error(key, f'no such choice as "{choice}". {suggest(choice, named)}')
        return named[choice].model_validate(data)

    return BeforeValidator(validate)


S = TypeVar("S", bound=BaseModel)


def parse(schema: type[S], data: Any, source: object) -> S:
    """Validate `data`, or raise an InputError that names `source` and the first wrong key."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        faults = error.errors()
    # Of a key that takes a number or a list, report on the kind that it was given.
    first = faults[0]
    if isinstance(first["input"], list) and len(faults) > 1 and _is_kind(first["loc"][-1]):
        first = faults[1]
    keys = [str(key) for key in first["loc"] if not _is_kind(key)]
    if first["type"] == "key":
        keys.append(str(first["ctx"]["key"]))
        problem = first["msg"]
    elif first["type"] == "missing":
        problem = "missing. Add it."
    elif first["type"] == "too_long":
        most = first["ctx"]["max_length"]
        problem = f"got {len(first['input']):,} entries; expected a list of {most:,} at most."
    elif first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    else:
        problem = f"got {reprlib.repr(first['input'])}; expected {_expected(first)}."
    place = f", {'.'.join(keys)}" if keys else ""
    raise InputError(f"{source}{place}: {problem}")


def _is_kind(step: object) -> bool:
    """Whether a step of an error's path names a member of a union, and not a key."""
    return re.search(r"\[|^constrained-", str(step)) is not None


def _expected(fault: ErrorDetails) -> str:
    if fault["type"] in _EXPECTED:
        return _EXPECTED[fault["type"]].format(**fault.get("ctx", {}))
    if fault["msg"].startswith("Input should be "):
        return fault["msg"].removeprefix("Input should be ").split(", unable to")[0]
    return f"another value ({fault['msg']})"


def keys_by_table(schema: type[BaseModel], name: str = "") -> dict[str, list[str]]:
    """The keys of a schema, and of each table within it by its dotted name."""
    tables = {name: list(schema.model_fields)}
    for key, field in schema.model_fields.items():
        for kind in _schemas_in(field.annotation):
            for table, keys in keys_by_table(kind, f"{name}.{key}".lstrip(".")).items():
                tables[table] = list(dict.fromkeys([*tables.get(table, []), *keys]))
    return tables


def _schemas_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if get_origin(annotation) is None and isinstance(annotation, type):
        yield from [annotation] if issubclass(annotation, BaseModel) else []
    for part in get_args(annotation):
        yield from _schemas_in(part)


def check_format(data: Any, name: str, version: int, source: object) -> None:
    """Refuse a stored document that is of another format, or from a newer Lapcraft."""
    found = data.get("format") if isinstance(data, dict) else None
    if found != name:
        seen = f"its format is {reprlib.repr(found)}" if found else 'it has no "format" key'
        raise InputError(f'{source}: not a "{name}" file ({seen}). Check the path.')
    stored = data.get("version")
    if type(stored) not in (int, float) or stored < 1 or stored % 1:  # Some tools write 1.0.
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
