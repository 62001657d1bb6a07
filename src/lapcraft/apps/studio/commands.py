"""A room's commands: methods that a page may call, with arguments checked by their annotations."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar, get_type_hints

from pydantic import create_model

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import Schema, parse

F = TypeVar("F", bound=Callable[..., Any])


def command(method: F) -> F:
    """Offer a room's method to the page. An override of it is offered too."""
    method.__dict__["is_command"] = True
    return method


def commands_of(room: type) -> dict[str, Callable[..., Any]]:
    members = (each for base in reversed(room.__mro__) for each in vars(base).items())
    return {name: getattr(room, name) for name, each in members if hasattr(each, "is_command")}


@cache
def arguments_of(method: Callable[..., Any]) -> type[Schema]:
    hints = get_type_hints(method, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints[name], ... if each.default is each.empty else each.default)
        for name, each in list(inspect.signature(method).parameters.items())[1:]
    }
    model: type[Schema] = create_model(f"{method.__name__}_arguments", __base__=Schema, **fields)
    return model


def call(room: object, name: str, arguments: Mapping[str, Any]) -> Any:
    """Check the arguments of one of a room's commands, and run it."""
    offered = commands_of(type(room))
    if name not in offered:
        raise InputError(f'No command is called "{name}". {suggest(name, offered)}')
    checked = parse(arguments_of(offered[name]), dict(arguments), name)
    return offered[name](room, **dict(checked))
