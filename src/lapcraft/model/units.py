"""The units that names end in, such as the `mps` of `speed_mps`."""

from typing import NamedTuple


class Unit(NamedTuple):
    """Its symbol, and the powers of the base units that it is made of."""

    symbol: str
    metres: int = 0
    seconds: int = 0
    kilograms: int = 0


UNITS = {
    "ratio": Unit(""),
    "rad": Unit("rad"),
    "m": Unit("m", metres=1),
    "s": Unit("s", seconds=1),
    "mps": Unit("m/s", metres=1, seconds=-1),
    "mps2": Unit("m/s²", metres=1, seconds=-2),
    "radpm": Unit("rad/m", metres=-1),
    "radps": Unit("rad/s", seconds=-1),
    "degpm": Unit("°/m", metres=-1),
    "degps": Unit("°/s", seconds=-1),
    "degps2": Unit("°/s²", seconds=-2),
    "kg": Unit("kg", kilograms=1),
    "kgm2": Unit("kg·m²", metres=2, kilograms=1),
    "kgpm": Unit("kg/m", metres=-1, kilograms=1),
}


def unit_of(name: str) -> Unit:
    """A name that ends in no known unit is a plain number. `fade_per_mps` is in 1 / (m/s)."""
    quantity, _, ending = name.rpartition("_")
    unit = UNITS.get(ending, UNITS["ratio"])
    if quantity.endswith("_per"):
        return Unit(f"per {unit.symbol}", -unit.metres, -unit.seconds, -unit.kilograms)
    return unit
