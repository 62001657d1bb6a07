"""Switching the kind of a table, and adding to a list."""

import csv
import shlex

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.io.settings import parse_settings
from lapcraft.learn.recipes.builtin import FILES
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.model.cars.presets import PRESETS
from tests.learn.samples import DOCS

SWITCHES = [
    *(f"optimiser.kind={kind}" for kind in ("cma", "genetic", "plus", "rehearsal")),
    *(f"driver.kind={kind}" for kind in ("network", "linear", "braitenberg", "waypoint", "ace")),
    *(f"car.model={model}" for model in ("bicycle", "arcade")),
]
MONZA = {
    "Monza.csv": "tum/tracks/Monza.csv",
    "Monza_centerline.csv": "f1tenth/Monza/Monza_centerline.csv",
}


def changed(recipe, *flags):
    return load_job(recipe, settings=parse_settings(flags)).recipe


@pytest.mark.parametrize("recipe", sorted(FILES.keys() - {"generalist"}))
@pytest.mark.parametrize("switch", SWITCHES)
def test_any_part_of_any_recipe_can_be_switched(recipe, switch):
    settings = parse_settings([switch, "rules.time_limit_s=0.2"])
    if (recipe, switch) == ("ace", "driver.kind=braitenberg"):  # Its car has no rays to wire.
        settings["car.rays"] = PRESETS["gt"]["rays"]
    search = InMemoryTraining(recipe, settings=settings)
    table, key, kind = switch.replace("=", ".").split(".")
    assert getattr(getattr(search.recipe, table), key) == kind
    assert search.step().results.seconds.max() > 0


def test_the_new_kind_keeps_shared_keys_and_takes_its_own_in_any_order():
    optimiser = changed("racer", "optimiser.elites=2", "optimiser.kind=genetic").optimiser
    assert (optimiser.population, optimiser.sigma, optimiser.elites) == (32, 0.35, 2)
    with pytest.raises(lc.InputError, match=r"optimiser\.growth"):
        changed("racer", "optimiser.kind=genetic", "optimiser.growth=1")


def test_a_file_switches_kinds_as_the_flags_do(tmp_path):
    path = tmp_path / "mixed.toml"
    flags = ["optimiser.kind=plus", "driver.kind=braitenberg", "car.model=arcade"]
    path.write_text("\n".join(flag.replace("=", '="') + '"' for flag in flags))
    by_file, by_flags = (
        recipe.model_dump(exclude={"description"})
        for recipe in (changed(path), changed("racer", *flags))
    )
    assert by_file == by_flags
    assert "driver.steering" in [gene["name"] for gene in by_file["genes"]]


def test_another_model_keeps_the_sensors_and_what_it_can_of_figures_and_genes(tmp_path):
    path = tmp_path / "heavy.toml"
    path.write_text(
        'car = { preset = "gt", mass_kg = 1500, friction = 0.5 }\n'
        'genes = [{ name = "car.lock_deg", low = 5, high = 50 },'
        ' { name = "car.drive_mps2", low = 1, high = 9 }]'
    )
    recipe = changed(path, "car.model=arcade")
    assert (recipe.car.mass_kg, recipe.car.rays) == (1500, changed(path).car.rays)
    assert recipe.car.turning_degps2 == PRESETS["arcade"]["turning_degps2"]
    assert [gene.name for gene in recipe.genes] == ["car.drive_mps2"]


def test_genes_are_added_from_the_command_line():
    added = [f'genes+={{name="car.{key}", low=1, high=9}}' for key in ("drive_mps2", "lock_deg")]
    genes = changed("racer", *added, "genes.2.high=40").genes
    assert [(gene.name, gene.high) for gene in genes[1:]] == [
        ("car.drive_mps2", 9),
        ("car.lock_deg", 40),
    ]
    with pytest.raises(lc.InputError, match="not a list"):
        changed("racer", "seed+=1")


def documented_mixes():
    section = (DOCS / "recipes.md").read_text().split("## Mixing parts")[1].split("\n## ")[0]
    return [shlex.split(line)[1:] for line in section.splitlines() if line.startswith("lapcraft ")]


@pytest.mark.parametrize("words", documented_mixes(), ids=lambda words: " ".join(words[1:4]))
def test_each_documented_mix_learns(words, request, tmp_path):
    """On half of its generations, to be quick."""
    words = [
        str(request.getfixturevalue("data") / MONZA[word]) if word in MONZA else word
        for word in words
    ]
    at = words.index("--generations") + 1
    words[at] = str(int(words[at]) // 2)
    assert run([*words, "--threads", "1", "--out", str(tmp_path / "run")]) == 0
    with (tmp_path / "run/history.csv").open() as file:
        medians = [float(row["median_score"]) for row in csv.DictReader(file)]
    assert np.mean(medians[-3:]) > max(1.5 * medians[0], 0.01)
