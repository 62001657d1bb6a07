"""Changing nested settings: one document laid over another, and `KEY=VALUE` by dotted key."""

import copy
import difflib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.schema import plain_key
from lapcraft.io.toml_files import read_value

Document = dict[str, Any]


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Document:
    """`base` with `changes` laid over it. Tables merge; lists and values are replaced."""
    result = dict(base)
    for given, value in changes.items():
        key = plain_key(str(given))
        both_tables = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both_tables else value
    return result


def with_given(settings: Mapping[str, Any] | None, **named: Any) -> Document:
    """`settings`, and over them those of `named` that are not None."""
    plain = {plain_key(key): value for key, value in (settings or {}).items()}
    return plain | {key: value for key, value in named.items() if value is not None}


def parse_settings(texts: Iterable[str]) -> Document:
    """The settings in `--set KEY=VALUE` flags."""
    settings: Document = {}
    for text in texts:
        key, sign, value = text.partition("=")
        if not sign or not key.strip():
            raise InputError(f'--set {text}: expected KEY=VALUE, such as "car.mass_kg=900".')
        settings = combined(settings, {key: read_value(value, f"--set {key}")})
    return settings


def combined(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> Document:
    """Two sets of settings as one. The later win, but additions to a list (`KEY+`) add up."""
    settings = dict(earlier)
    for given, value in later.items():
        key = plain_key(given)
        before = settings.pop(key, [])  # Settings apply in order, so this one moves to the end.
        settings[key] = _listed(before) + _listed(value) if key.endswith("+") else value
    return settings


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def dotted_values(settings: Mapping[str, Any]) -> Document:
    """`flattened`, for a schema's validator. Raises ValueError if a key has no value."""
    dotted = flattened(settings)
    for key, value in dotted.items():
        if value is None:
            raise ValueError(f'"{key}" has no value. Give it one.')
    return dotted


def flattened(table: Mapping[str, Any]) -> Document:
    """Nested tables as settings with dotted keys."""
    settings: Document = {}
    for given, value in table.items():
        key = plain_key(given)
        if isinstance(value, Mapping):
            settings |= {f"{key}.{rest}": inner for rest, inner in flattened(value).items()}
        else:
            settings[key] = value
    return settings


def apply_settings(document: Document, settings: Mapping[str, Any]) -> None:
    """Change keys that `document` has. Any other key is refused, and the nearest is named.

    A key that ends in `+` adds to a list.
    """
    for given, value in settings.items():
        key = plain_key(given.strip().removesuffix("+"))
        places = {name: place for name, *place in _places(document, "")}
        if key not in places:
            raise InputError(
                f'There is no setting "{given}". Did you mean "{_nearest(key, places)}"?'
            )
        table, entry = places[key]
        # Perhaps from NumPy. A later setting may reach into this one, which is the caller's.
        value = value.tolist() if hasattr(value, "tolist") else copy.deepcopy(value)
        if given.strip().endswith("+"):
            if not isinstance(table[entry], list):
                raise InputError(f'"{key}" is not a list, so += cannot add to it. Use =.')
            table[entry] = table[entry] + _listed(value)
        elif isinstance(table[entry], dict) and isinstance(value, Mapping):
            table[entry] = merged(table[entry], value)
        elif isinstance(table[entry], list) and not isinstance(value, list | tuple):
            table[entry] = [value]
        elif isinstance(table[entry], str) and type(value) is int:
            table[entry] = str(value)
        else:
            table[entry] = value


def _places(table: Any, prefix: str) -> Iterator[tuple[str, Any, Any]]:
    for entry, value in table.items() if isinstance(table, dict) else enumerate(table):
        yield f"{prefix}{entry}", table, entry
        if isinstance(value, dict | list):
            yield from _places(value, f"{prefix}{entry}.")


def _nearest(key: str, names: Iterable[str]) -> str:
    def likeness(name: str) -> float:
        whole = difflib.SequenceMatcher(None, key, name).ratio()
        typed, own = key.split(".")[-1], name.split(".")[-1]
        last = difflib.SequenceMatcher(None, typed, own).ratio()
        # People shorten a name, or leave off its unit, more often than they mistype its start.
        return max(whole, 0.8 * last + 0.2 * whole) + 0.2 * (typed[:3] == own[:3])

    return max((name for name in names if not name.split(".")[-1].isdigit()), key=likeness)


def first_difference(one: Mapping[str, Any], other: Mapping[str, Any]) -> str | None:
    """The dotted key of a setting that differs between two documents with the same keys."""
    for key, value in one.items():
        if value != other.get(key):
            tables = isinstance(value, Mapping) and isinstance(other.get(key), Mapping)
            return f"{key}.{first_difference(value, other[key])}" if tables else key
    return None
