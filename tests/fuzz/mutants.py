"""Damaged and hand-edited copies of a file: by its bytes, by its lines, or by its structure."""

import copy
import json
import math
import re
from collections import defaultdict

import tomli_w
from pydantic import BaseModel

NUMBERS = (
    *(0, -1, 1, 2, 3, 7, 8, 16, 17, 50, 64, 100, 200, 360, -360, 1000, 2048, 4096, 10**4, 10**6),
    *(0.0, 0.5, -0.5, 0.1, 0.01, 0.001, 1e-7, 1e-30, 5e-324, 1e8, -1e8, 1e30, 1e39, -1e308, 1e308),
    *(2**31, 2**63, -(2**63), 10**400, math.nan, math.inf, -math.inf),
)
"""The ends of many ranges, so that some mutants are extreme but allowed; and what lies beyond."""
WORDS = ("", " ", "x", "1", "nan", "..", "a\0b", "\u202e²", "é" * 5000, "é" * 300 + ".json")
CELLS = ("", "-", ".", "1e", "1e999", "-1e-999", "0x10", "1_0", "²", "٣", '"', "9" * 5000, "1,5")
_NUMERAL = re.compile(rb"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


def of_bytes(data, chance):
    """Half of the changes are near the start, where a header is."""
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 8))):
        at = chance.randrange(1 + min(len(data), chance.choice((160, len(data)))))
        size = chance.choice((1, 1, 2, 4, 64))
        noise = chance.randbytes(size)
        data[at : at + size] = chance.choice(
            (noise, noise, b"\xff" * size, b"\0" * size, b"", data[at : at + size] * 3)
        )
    return bytes(data[: chance.randrange(1 + len(data))] if chance.random() < 0.1 else data)


def of_lines(data, chance):
    lines = data.split(b"\n")
    at, other = chance.randrange(len(lines)), chance.randrange(len(lines))
    mark = chance.choice(",;\t \"'#=[]{}<>():\\").encode()
    cut = chance.randrange(1 + len(lines[at]))
    return b"\n".join(
        chance.choice(
            (
                lines[:at],
                lines[at:],
                lines[: chance.randrange(1, 6)],
                lines[:at] + lines[at + 1 :],
                lines[:at] + lines[at : at + 1] * chance.choice((2, 100)) + lines[at:],
                lines[:1] + lines[at : at + 1] * 60,
                lines[:1] + chance.sample(lines[1:], len(lines) - 1),
                [*lines[:at], lines[other], *lines[at + 1 :]],
                [*lines[:at], lines[at][:cut], *lines[at + 1 :]],
                [*lines[:at], lines[at][:cut] + mark + lines[at][cut:], *lines[at + 1 :]],
                [*lines[:at], lines[at][:cut] + mark * 3000 + lines[at][cut:], *lines[at + 1 :]],
            )
        )
    )


def of_numerals(data, chance):
    """One number in the text becomes another thing; or the same one of every line does."""
    new = str(chance.choice(NUMBERS if chance.random() < 0.8 else CELLS)).encode()

    def swapped(text, which):
        if not (found := list(_NUMERAL.finditer(text))):
            return text
        start, end = found[which % len(found)].span()
        return text[:start] + new + text[end:]

    which = chance.randrange(chance.choice((12, 10**6)))
    if chance.random() < 0.6:
        return swapped(data, which)
    return b"\n".join(swapped(line, which) for line in data.split(b"\n"))


def of_text(data, chance):
    return chance.choice((of_bytes, of_lines, of_numerals, of_numerals))(data, chance)


def of_structure(document, chance, words=()):
    """A few of a document's values are changed. A text may become one of `words`."""
    holder = [copy.deepcopy(document)]
    for _ in range(chance.choice((1, 1, 1, 2, 3))):
        # By key first, or a long list would get nearly all the changes.
        places = defaultdict(list)
        for name, parent, key in _places(holder, ""):
            places[name].append((parent, key))
        parent, key = chance.choice(chance.choice(list(places.values())))
        if parent is not holder and chance.random() < 0.1:
            del parent[key]
        else:
            parent[key] = odd_value(parent[key], chance, words)
    return holder[0]


def _places(parent, name):
    for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        own = f"{name}.{key if isinstance(parent, dict) else ''}"
        yield own, parent, key
        if isinstance(value, dict | list) and own.count(".") < 8:
            yield from _places(value, own)


def odd_value(value, chance, words=()):
    """Mostly of the same type, since that gets furthest."""
    number = chance.choice(NUMBERS)
    if chance.random() < 0.75:
        if isinstance(value, bool):
            return not value
        if isinstance(value, int | float) and abs(value) < 1e300:
            return chance.choice((number, number, number, -value, value + 1, value * 10))
        if isinstance(value, str):
            return chance.choice(words if words and chance.random() < 0.7 else WORDS)
        if isinstance(value, list):
            first = copy.deepcopy(value[:1])
            lists = [], first, value[:2], value[:-1], value[::-1], value + first, first * len(value)
            return chance.choice(
                (
                    *lists,
                    _each_number(value, lambda old: old * 1e-9),
                    _each_number(value, lambda _: number),
                )
            )
    nested = value
    for _ in range(chance.choice((1, 1, 20, 200))):
        nested = [nested]
    return chance.choice((None, True, number, chance.choice(WORDS), [], {}, {"x": value}, nested))


def _each_number(value, change):
    if isinstance(value, list):
        return [_each_number(each, change) for each in value]
    return change(value) if type(value) in (int, float) and abs(value) < 1e300 else value


def at_its_bounds(model, chance):
    """A model's document, with many of its numbers at the least or the most that is allowed."""
    if isinstance(model, tuple):
        return [at_its_bounds(each, chance) for each in model]
    if not isinstance(model, BaseModel):
        return model
    document = {}
    for key, field in type(model).model_fields.items():
        ends = [
            getattr(rule, end)
            for rule in field.metadata
            for end in ("ge", "le")
            if hasattr(rule, end)
        ]
        changed = ends and key != "count" and chance.random() < 0.4
        document[key] = (
            chance.choice(ends) if changed else at_its_bounds(getattr(model, key), chance)
        )
    return document


def as_json(document, indent=1):
    return json.dumps(document, indent=indent).encode()


def as_toml(document):
    """TOML has no null, and must be a table."""

    def plain(value):
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items() if each is not None}
        if isinstance(value, list):
            return [plain(each) for each in value] if _depth(value) < 18 else _nested(18)
        return "" if value is None else value

    return tomli_w.dumps(plain(document if isinstance(document, dict) else {})).encode()


def _depth(value):
    return 1 + _depth(value[0]) if isinstance(value, list) and value else 0


def _nested(depth):
    return [_nested(depth - 1)] if depth else 1
