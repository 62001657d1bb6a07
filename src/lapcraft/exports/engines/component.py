"""Puts a driver into a component's file."""

import re
import textwrap

from lapcraft.exports.engines.bare import bare_godot, bare_unity
from lapcraft.exports.request import ExportRequest
from lapcraft.exports.source import source_of
from lapcraft.io.errors import InputError
from lapcraft.model.drivers.ace import Ace

_DIALS = {"pace": "pace", "aggression": "aggression", "mistakes": "mistakes", "catch_up": "catchUp"}
"""By their names in Godot and in Unity."""


def godot_files(request: ExportRequest) -> tuple[bytes]:
    inner = textwrap.indent(_class_of(request, "gdscript"), "\t")
    node = bare_godot(request.name).replace("var driver = null", "var driver = ExportedAce.new()")
    for dial in _DIALS:
        node = re.sub(rf"(?<=var {dial} := )\S+", repr(float(getattr(request.driver, dial))), node)
    return (f"{node}\n\nclass ExportedAce:\n{inner}".encode(),)


def unity_files(request: ExportRequest) -> tuple[bytes]:
    inner = textwrap.indent(_class_of(request, "csharp").removeprefix("using System;\n\n"), "    ")
    outer = bare_unity(request.name).removesuffix("}\n")
    for dial, field in _DIALS.items():
        outer = re.sub(rf"(?<=float {field} = )[^;]+", f"{getattr(request.driver, dial)}f", outer)
    return (f"#define HAS_DRIVER\n{outer}\n{inner}}}\n".encode(),)


def _class_of(request: ExportRequest, language: str) -> str:
    """Without its header, which says how to wire it by hand."""
    driver, game = request.driver, request.game
    if not (isinstance(driver.driver, Ace) and game.heading_turn):  # Only `tune` finds that.
        raise InputError(
            f"--to {request.to} holds only a driver that `lapcraft tune` made through it. "
            f"Export this driver with --to {language}."
        )
    source = source_of(driver, language, game, name="ExportedAce", recovery=request.recovery)
    return source.partition("\n\n")[2]
