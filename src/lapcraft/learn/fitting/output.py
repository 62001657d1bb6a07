"""The files of a fit: the car as TOML, and its picture beside it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path, check_new, check_writable, together, write_text
from lapcraft.learn.recipes.recipe import compact_toml
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.load import FORMAT, VERSION

if TYPE_CHECKING:
    from lapcraft.learn.fitting.fit import CarFit


def car_settings(car: Body) -> dict[str, Any]:
    """Every figure, but of its sensors only what is not a default."""
    keys = car.model_dump(mode="json", exclude_none=True, exclude={"game": {"from_track"}})
    sensors = car.model_dump(mode="json", include={"rays", "gauges"}, exclude_defaults=True)
    return {"name": car.name, "model": keys["model"]} | keys | sensors


def car_toml(car: Body, remarks: list[str]) -> str:
    """The remarks are ours, and hold none of a user's text."""
    keys = {"format": FORMAT, "version": VERSION, **car_settings(car)}
    return "".join(f"# {remark}\n" for remark in remarks) + compact_toml(tomli_w.dumps(keys))


def output_paths(out: Source, *, overwrite: bool) -> tuple[Path, Path]:
    """Of the car and its picture, if they can be written and would destroy nothing unasked."""
    path = as_path(out)
    if path.suffix.lower() != ".toml":
        raise InputError(f'--out: got "{path}"; expected a name that ends in .toml.')
    picture = path.with_suffix(".fit.png")
    check_new(path, overwrite=overwrite)
    check_writable(picture)
    return path, picture


def save(fit: "CarFit", car_path: Path, picture_path: Path) -> None:
    from lapcraft.learn.fitting.picture import draw
    from lapcraft.view.pictures.figure import save_picture

    remarks = [f"Fitted to a log: {fit.best.drift.median_m:.2g} m adrift after a held-out second."]
    remarks += [f"Never exercised, {name}: {text}" for name, text in fit.never_exercised.items()]
    with together():
        save_picture(draw(fit), picture_path)
        write_text(car_path, car_toml(fit.best.car, remarks))
