"""The manual's tables of flags, keys and built-in tracks, made from the code.

`python -m tests.docs.tables` rewrites the table under each of these comments:

    <!-- flags: car fit -->     from that command's help
    <!-- track flags -->        from the help of the flags that every track takes
    <!-- keys: Rules -->        from the docstrings of that schema's fields
    <!-- built-in tracks -->

A table of keys includes those of the schemas that it inherits or holds, unless they have tables of
their own. So a new key needs only a docstring, and a new kind of part needs one comment.
"""

import ast
import inspect
import json
import re
from functools import cache
from itertools import pairwise
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

import lapcraft as lc
from lapcraft.apps.cli.track_options import FLAGS
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.model.tracks.builtin import DESIGNS
from lapcraft.model.tracks.native import _Document
from lapcraft.model.tracks.options import TrackOptions
from tests.docs.command_lines import find
from tests.docs.pages import PAGES, name_of

FILE_SCHEMAS = Recipe, _Document
"""Every key of a recipe, driver, car or track file belongs to one of these, or to a part of it."""
_TABLE = re.compile(r"^(<!-- ([\w -]+)(?:: (.+))? -->\n)(?:\|.*\n)*", re.MULTILINE)


def rewritten(text):
    """A page's text with its tables made afresh."""
    makers = {
        "flags": _flags,
        "track flags": _track_flags,
        "keys": _keys,
        "built-in tracks": _built_in_tracks,
    }
    return _TABLE.sub(lambda found: found[1] + makers[found[2]](found[3]), text)


def _table(header, rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| " + " | ".join(header) + " |", "|---" * len(header) + "|", *lines, ""])


def _flags(name):
    command, _ = find(name.split())
    shared = {"as_json", *(FLAGS if FLAGS.keys() <= {each.name for each in command.params} else ())}
    return _flag_table(each for each in command.params if each.name not in shared)


def _track_flags(_):
    command, _ = find(["track", "show"])
    return _flag_table(each for each in command.params if each.name in FLAGS)


def _flag_table(parameters):
    rows = []
    for each in parameters:
        if each.param_type_name == "argument":
            names = [each.metavar]
        elif each.is_flag:
            names = each.opts + each.secondary_opts
        else:
            names = [f"{each.opts[0]} {each.metavar}"]
        default = f" The default is {_plain(each.default)}." if each.default else ""
        rows.append((", ".join(f"`{name}`" for name in names), each.help + default))
    return _table(("Flag", "Meaning"), rows)


def _keys(name):
    return _table(("Key", "Default", "Meaning"), key_rows(schemas()[name]))


def key_rows(schema, prefix=""):
    """A row for each field, and then the rows of any table that it holds."""
    described = set()
    for key, field in schema.model_fields.items():
        declaring = [each for each in schema.__mro__ if key in inspect.get_annotations(each)]
        owner = next((each for each in declaring if key in _docstrings(each)), declaring[0])
        bases = schema.__mro__[1 : schema.__mro__.index(owner) + 1]
        meaning, held = _docstrings(owner).get(key), _held(field)
        if any(map(has_table, bases)) or _names_a_kind(field):
            continue
        if meaning:
            default, choices = _default(field), _choices(field) or _choices_of_kinds(schema, key)
            if any(f'"{each}"' not in default + meaning for each in choices):
                meaning += " One of " + ", ".join(f'`"{each}"`' for each in choices) + "."
            yield f"`{prefix}{key}`", default, meaning
        elif not held and key != "kind":
            raise ValueError(f"{owner.__name__}.{key} has no docstring for the manual. Add one.")
        for each in held:
            if not has_table(each) and each not in described:
                described.add(each)
                yield from key_rows(each, f"{prefix}{key}.")


def is_one_kind(schema):
    """Whether a key such as `kind` or `model` chooses this schema among others."""
    return any(map(_names_a_kind, schema.model_fields.values()))


def _names_a_kind(field):
    return _choices(field) == [field.default]


def _choices(field):
    parts = _parts(field.annotation)
    return [each for part in parts if get_origin(part) is Literal for each in get_args(part)]


def _choices_of_kinds(base, key):
    """Each kind of gauge narrows `reads` to its own."""
    kinds = (each for each in schemas().values() if issubclass(each, base))
    return [choice for each in kinds for choice in _choices(each.model_fields[key])]


def _held(field):
    return list(filter(_is_schema, _parts(field.annotation)))


def _default(field):
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(value, BaseModel) or value in (None, "", (), [], {}):
        return ""
    text = json.dumps(_plain(value))
    return f"`{text}`" if text[0] in '"[' else text


def _plain(value):
    """Whole numbers lose their `.0`."""
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


@cache
def _docstrings(schema):
    [definition] = ast.parse(inspect.getsource(schema)).body
    return {
        field.target.id: " ".join(after.value.value.split())
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def has_table(schema):
    return schema is TrackOptions or schema.__name__ in _named_in_pages()


@cache
def _named_in_pages():
    texts = (page.read_text(encoding="utf-8") for page in PAGES)
    return {found[3] for text in texts for found in _TABLE.finditer(text) if found[2] == "keys"}


@cache
def schemas():
    """The schemas of users' files, with their parts and their bases, by name."""
    found = list(FILE_SCHEMAS)
    for schema in found:
        held = (part for field in schema.model_fields.values() for part in _held(field))
        for each in (*filter(_is_schema, schema.__bases__), *held):
            if each not in found:
                found.append(each)
    return {schema.__name__: schema for schema in found}


def _parts(annotation):
    yield annotation
    for part in get_args(annotation):
        yield from _parts(part)


def _is_schema(thing):
    return inspect.isclass(thing) and issubclass(thing, BaseModel) and thing is not BaseModel


def _built_in_tracks(_):
    rows = [
        (f"`{name}`", f"{lc.load_track(name).length_m:,.0f} m", design.summary)
        for name, design in DESIGNS.items()
    ]
    return _table(("Name", "Length", "Character"), rows)


def main():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        if (fresh := rewritten(text)) != text:
            page.write_text(fresh, encoding="utf-8")
            print(f"Rewrote {name_of(page)}")


if __name__ == "__main__":
    main()
