"""The components as they stand: each is complete but for a driver."""

from importlib.resources import files


def bare_godot(name: str) -> str:
    """The script is its own class, and needs no name."""
    return _template("lapcraft.gd")


def bare_unity(name: str) -> str:
    return _template("Lapcraft.cs").replace("class Lapcraft :", f"class {name} :")


def _template(file: str) -> str:
    return files("lapcraft.exports.engines").joinpath(file).read_text("utf-8")
