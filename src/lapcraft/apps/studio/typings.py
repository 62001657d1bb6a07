"""Writes the page's types from the rooms': `python -m lapcraft.apps.studio.typings [ROOM]...`."""

import json
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from lapcraft.apps.studio.commands import arguments_of, commands_of
from lapcraft.apps.studio.file_routes import Uploaded
from lapcraft.apps.studio.messages import STUDIO, FromPage, ToPage
from lapcraft.apps.studio.room import topics_of
from lapcraft.apps.studio.rooms import ROOMS, room_class
from lapcraft.apps.studio.studio import TOPICS
from lapcraft.io.files import write_text

_PAGE = Path(__file__).with_name("page")
_PLAIN = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean"}
_HEAD = """\
// Written by `python -m lapcraft.apps.studio.typings`, from the Python types. Do not edit.

/** @import {{ RoomLink }} from "{up}/room-link.js" */
/** @typedef {{RoomLink<Topics, Commands>}} Room */
"""

JsonSchema = dict[str, Any]


class _Schemas(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        """A default is always sent."""
        sent = self.mode == "serialization" and field["type"] != "typed-dict-field"
        return sent or super().field_is_required(field, total)


def path_of(room: str) -> Path:
    return _PAGE / ("" if room == STUDIO else room) / "messages.js"


def typings_of(room: str) -> str:
    if room == STUDIO:
        others = {"FromPage": FromPage, "ToPage": ToPage, "UploadReply": Uploaded}
        return _HEAD.format(up=".") + typedefs(TOPICS, {}, others)
    kind = room_class(room)
    return _HEAD.format(up="..") + typedefs(topics_of(kind), commands_of(kind), {})


def typedefs(
    topics: Mapping[str, Any], commands: Mapping[str, Callable[..., Any]], others: Mapping[str, Any]
) -> str:
    """`Topics`, `Commands`, each of `others`, and every model that they name."""
    kinds: dict[tuple[str, str], Any] = {("topic", name): each for name, each in topics.items()}
    kinds |= {("other", name): each for name, each in others.items()}
    for name, method in commands.items():
        kinds["args", name] = arguments_of(method)
        kinds["result", name] = _settled(get_type_hints(method)["return"])
    inputs: list[tuple[tuple[str, str], JsonSchemaMode, TypeAdapter[Any]]] = []
    for key, kind in kinds.items():
        given = key[0] == "args" or kind is FromPage
        inputs.append((key, "validation" if given else "serialization", TypeAdapter(kind)))
    found, shared = TypeAdapter.json_schemas(inputs, schema_generator=_Schemas)
    schemas, models = {key: schema for (key, _), schema in found.items()}, shared.get("$defs", {})

    calls = {}
    for name in commands:
        arguments = _type(models.pop(schemas["args", name]["$ref"].rpartition("/")[2]))
        calls[name] = f"{{args: {arguments}, result: {_type(schemas['result', name])}}}"
    blocks = [
        _block("Topics", {name: _type(schemas["topic", name]) for name in topics}),
        _block("Commands", calls),
        *(_line(name, _type(schemas["other", name])) for name in others),
    ]
    for name, model in models.items():
        fields = _fields(model)
        blocks.append(_block(_name(name), fields) if fields else _line(_name(name), _type(model)))
    return "\n" + "\n".join(blocks) + "\nexport {};\n"


def _settled(kind: Any) -> Any:
    """A command that returns a Future is answered with what that holds."""
    if get_origin(kind) is Future:
        return _settled(get_args(kind)[0])
    if isinstance(kind, UnionType):
        first, *rest = map(_settled, get_args(kind))
        for each in rest:
            first = first if first is each else first | each
        return first
    return NoneType if kind is None else kind


def _line(name: str, kind: str) -> str:
    return f"/** @typedef {{{kind}}} {name} */\n"


def _block(name: str, fields: Mapping[str, str]) -> str:
    lines = "".join(f" *   {key}: {kind},\n" for key, kind in fields.items())
    return f"/**\n * @typedef {{{{\n{lines} * }}}} {name}\n */\n"


def _name(reference: str) -> str:
    return "".join(filter(str.isalnum, reference.rpartition("/")[2]))


def _fields(schema: JsonSchema) -> dict[str, str]:
    required = schema.get("required", ())
    return {
        (key if key.isidentifier() else json.dumps(key)) + "?" * (key not in required): _type(each)
        for key, each in schema.get("properties", {}).items()
    }


def _type(schema: JsonSchema | bool) -> str:
    if isinstance(schema, bool):
        return "any"
    if "$ref" in schema:
        return _name(schema["$ref"])
    if "const" in schema or "enum" in schema:
        return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
    if members := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(dict.fromkeys(map(_type, members)))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_type, schema['prefixItems']))}]"
    if "properties" in schema:
        return f"{{{', '.join(f'{key}: {kind}' for key, kind in _fields(schema).items())}}}"
    if schema.get("type") == "array":
        item = _type(schema.get("items", True))
        return f"({item})[]" if " | " in item else f"{item}[]"
    if schema.get("type") == "object":
        return f"Record<string, {_type(schema.get('additionalProperties', True))}>"
    return "null" if schema.get("type") == "null" else _PLAIN.get(schema.get("type", ""), "any")


if __name__ == "__main__":
    for each in sys.argv[1:] or [STUDIO, *ROOMS]:
        write_text(path_of(each), typings_of(each))
