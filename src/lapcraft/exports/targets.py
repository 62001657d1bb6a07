"""What a driver can be exported to. `export`, its command's help and the studio all read this.

Code is named here as "module:name", and imported only when it is used, so that help starts quickly.
"""

from typing import NamedTuple

from lapcraft.io.errors import InputError

_GAME_OPTIONS = ("scale", "axes", "steering", "pedal")


class ExportTarget(NamedTuple):
    label: str
    """What the studio calls it."""
    suffixes: tuple[str, ...]
    """That of its file, and then what is added to that file's name for any that go beside it."""
    takes: tuple[str, ...]
    """The options that mean something to it."""
    maker: str
    """A function from an `ExportRequest` to the bytes of each file."""
    printer: str = ""
    """A source file's `Language`."""
    named_as_class: bool = False
    """Classes share one namespace, so by default a class and its file have the same name."""
    usual_name: str = "Driver"
    bare: str = ""
    """For an engine's component: a function from its name to its text before it has a driver."""


def _source(label: str, suffix: str, printer: str, *, named_as_class: bool = False) -> ExportTarget:
    takes, maker = (*_GAME_OPTIONS, "name"), "lapcraft.exports.source:source_files"
    printer = f"lapcraft.compiler.printers.{printer}"
    return ExportTarget(label, (suffix,), takes, maker, printer, named_as_class)


def _component(engine: str, label: str, language: ExportTarget) -> ExportTarget:
    module = "lapcraft.exports.engines"
    maker, bare = f"{module}.component:{engine}_files", f"{module}.bare:bare_{engine}"
    return language._replace(
        label=label, takes=_GAME_OPTIONS, maker=maker, usual_name="Lapcraft", bare=bare
    )


_GDSCRIPT = _source("GDScript", ".gd", "gdscript:GDScript")
_CSHARP = _source("C#", ".cs", "csharp:CSharp", named_as_class=True)
TARGETS = {
    "gdscript": _GDSCRIPT,
    "csharp": _CSHARP,
    "js": _source("JavaScript", ".mjs", "javascript:JavaScript"),
    "python": _source("Python", ".py", "python:Python"),
    "lua": _source("Lua", ".lua", "lua:Lua"),
    "c": _source("C and C++", ".h", "c:C", named_as_class=True),
    "godot": _component("godot", "Godot 4 node", _GDSCRIPT),
    "unity": _component("unity", "Unity component", _CSHARP),
    "onnx": ExportTarget(
        "ONNX", (".onnx", ".json"), _GAME_OPTIONS, "lapcraft.exports.onnx.model:onnx_files"
    ),
    "html": ExportTarget(
        "Web page", (".html",), ("track", "name"), "lapcraft.exports.page:page_files"
    ),
}


def target_called(name: object) -> ExportTarget:
    if not isinstance(name, str) or name not in TARGETS:
        raise InputError(f'Cannot export to "{name!s:.60}". Choose from {", ".join(TARGETS)}.')
    return TARGETS[name]


def target_names(*, without: str = "") -> str:
    """For a sentence: "a, b or c". What is offered in place of `without` needs no tuning."""
    *others, last = (n for n, t in TARGETS.items() if n != without and not (without and t.bare))
    return f"{', '.join(others)} or {last}"
