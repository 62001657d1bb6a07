"""Recipes and car files, as people write them."""

import re
from pathlib import Path

import numpy as np
import pytest
import tomli_w

from lapcraft.io.errors import InputError
from lapcraft.io.schema import keys_by_table
from lapcraft.io.settings import parse_settings
from lapcraft.learn.recipes.builtin import FILES
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.model.cars.presets import PRESETS
from tests.learn.samples import DOCS, SMALL

CLEAN = """\
tracks = ["hangar"]
seed = 7
seconds = 12.5

[car]
preset = "gt"
mass_kg = 1250
friction = 0.85

[[car.rays]]
angles_deg = [-45.5, 0, 45.5]
range_m = 120

[driver]
direct_links = true
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text, **how):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, **{"encoding": "utf-8", **how})
    return name


def load(text, **how):
    return load_job(write("my.toml", text, **how)).recipe


def changed(*flags, **others):
    return load_job(SMALL, settings=parse_settings(flags), **others).recipe


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tracks", "My wet recipe\n\ntracks"),
        ("tracks", "; a remark\n// and another\ntracks"),
        (CLEAN, f"```toml\n{CLEAN}```\n"),
        ("12.5", "12,5"),
        ("0.85", ".85  # wet, 0,5 in snow [1,5, 2]"),
        ("[-45.5, 0, 45.5]", "[-45,5; 0; 45,5]"),
        ("[-45.5, 0, 45.5]", "[-45.5,0, 45.5]"),
        ("-45.5", "−45.5"),
        ('"gt"', "“gt”"),
        ('"gt"', "GT  # the big one"),
        ('["hangar"]', '"hangar"'),
        ("seed = 7", "Seed: 7;"),
        ("seed = 7", 'seed\u00a0=\u00a0"7"'),
        ("mass_kg", "Mass-KG"),
        ("[driver]", "[DRIVER]"),
        ("true", "True"),
    ],
)
def test_another_way_of_typing_gives_the_clean_recipe(old, new):
    assert load(CLEAN.replace(old, new)) == load(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_and_line_ends(encoding):
    text = f'description = "Nürburgring"\n{CLEAN}'
    assert load(text, encoding=encoding, newline="\r\n") == load(text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (CLEAN, "\n", "empty"),
        ("1250", "1,250", r'line 7: "1,250" could be 1250 or 1\.250'),
        ("[-45.5, 0, 45.5]", "[-45,5, 0, 45,5]", r'line 11: "-45,5" could be "-45, 5" or -45\.5'),
        ("[-45.5, 0, 45.5]", "[\n  0,  # ahead\n  45,5,\n]", 'line 13: "45,5"'),
        ("[-45.5, 0, 45.5]", "[true]", "angles_deg: cannot be true"),
        ("tracks", "Generations 30\ntracks", "line 1: not valid TOML"),
        ("tracks", "Car f1tenth\ntracks", "line 1: not valid TOML"),
        ("tracks", "extends my base.toml\ntracks", "line 1: not valid TOML"),
        ("tracks", "optimiser\ntracks", "line 1: not valid TOML"),
        ("seed = 7", "seed = 7\nseed = 8", "line 3: not valid TOML"),
        ("seed = 7", "seed = 7\nSeed = 8", "given twice"),
        ("seed = 7", "seed = 7.5", "seed: got 7.5; expected a whole number"),
        ("seed = 7", "seed = 2024-01-01", "seed: got datetime"),
        ("seed = 7", "seed = " + "9" * 5000, "not valid TOML"),
        ("seed = 7", "seed = " + "[" * 5000, "nested too deeply"),
        ("seed = 7", "extends = 3", "extends: expected a name"),
        ("seed = 7", 'extends = "my.toml"', "circle"),
        ("seed = 7", "version = 2", "Upgrade"),
        ("12.5", "nan", "seconds: got nan"),
        ("12.5", "-1", "seconds: got -1; expected 0 or more"),
        ("1250", '"1250 kg"', "mass_kg: got '1250 kg'; expected a plain number"),
        ("= 120", "= -1", r"rays\.0\.range_m: got -1; expected more than 0"),
        ("= 120", "= [1, 2, -3]", r"rays\.0\.range_m\.2: got -3"),
        ("[[car.rays]]", "[car.rays]", "double brackets"),
        ("tracks", "track", 'track: no such key. Did you mean "tracks"'),
        ("mass_kg", "mass", 'car.mass: no such key. Did you mean "mass_kg"'),
        ("seed", "population", 'Did you mean "optimiser.population"'),
        ("direct_links = true", "generations = 3", r'Move "generations" above the first \[head'),
        ('"gt"', '"gtt"', 'Did you mean "gt"'),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_named_with_its_file_and_place(old, new, message):
    with pytest.raises(InputError, match=rf"^my\.toml.*{message}"):
        load(CLEAN.replace(old, new))


def test_a_skipped_title_is_announced(caplog):
    caplog.set_level("INFO", "lapcraft")
    load(f"Wet weather\n{CLEAN}")
    assert 'line 1: skipped "Wet weather"' in caplog.text


def test_a_list_without_spaces_is_a_list():
    assert load(CLEAN.replace("[-45.5, 0, 45.5]", "[-45,\n0,5,45]")).car.ray_count == 4


def test_paths_are_taken_from_the_recipes_own_folder():
    write("set/tracks/road.csv", "x,y,width\n0,0,8\n100,0,8\n200,5,8\n300,20,8\n")
    write("set/kart.toml", 'preset = "f1tenth"\nmass_kg = 5\n')
    write("set/base.toml", 'tracks = [".\\tracks\\road.csv"]\ncar = ".\\kart.toml"\nseed = 4\n')
    recipe, (track,), *_ = load_job(write("my.toml", 'extends = "set/base.toml"\ncar.friction = 2'))
    assert track.width_min_m == pytest.approx(8)
    car = recipe.car
    assert (recipe.seed, car.name, car.mass_kg, car.friction) == (4, "kart", 5, 2)


def test_naming_a_car_or_a_goal_replaces_the_inherited_one():
    write("base.toml", 'seconds = 9\n[car]\npreset = "gt"\nfront_drive = 0\n')
    whole = {
        key: value for key, value in PRESETS["f1tenth"].items() if isinstance(value, int | float)
    }
    lines = [f"{key} = {value}" for key, value in whole.items()]
    write("own.toml", "\n".join([*lines, 'gauges = [{reads = "speed_mps", full_scale = 9}]']))
    for car in ('"own.toml"', '{ preset = "f1tenth" }'):
        recipe = load(f'extends = "base.toml"\ngenerations = 3\ncar = {car}')
        assert (recipe.generations, recipe.seconds, recipe.car.front_drive) == (3, 0, 1)


@pytest.mark.parametrize("text", ["sed = 1", "seed = -1"])
def test_a_fault_in_an_extended_recipe_names_that_file(text):
    write("base.toml", text)
    with pytest.raises(InputError, match=r"base\.toml, se+d: "):
        load('extends = "base.toml"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('preset = "gt"\nmass = 900', 'mass: no such key. Did you mean "mass_kg"'),
        ('mass_kg 900\npreset = "gt"', "line 1: not valid TOML"),
        ('Friction 1.2\npreset = "gt"', "line 1: not valid TOML"),
        ('preset = "gt"\nwidth_m = 1800', "width_m: got 1800; expected 10 or less"),
        ("mass_kg = 900", "length_m: missing"),
    ],
)
def test_a_fault_in_a_car_file_names_that_file(text, message):
    with pytest.raises(InputError, match=rf"^kart\.toml, {message}"):
        load_job(car=write("kart.toml", text))


@pytest.mark.parametrize("name", [*FILES, SMALL])
def test_a_full_recipe_reads_back_as_itself(name):
    recipe = load_job(name, settings={"description": 'C:\\a\\t.csv "= [\n1,5, 2]'}).recipe
    assert load(recipe.as_toml()) == recipe


def test_settings_reach_every_kind_of_key():
    recipe = changed(
        "Car.Mass-kg=5",
        "car.name=911",
        "car.rays.0.angles_deg=-30,0,30",
        "car.rays.0.response=Linear",
        "driver.hidden=6",
        "driver.direct_links=False",
        "rules.score={crash=-2}",
        "seconds=.5",
    )
    (fan,) = recipe.car.rays
    assert (recipe.car.mass_kg, recipe.car.name) == (5, "911")
    assert (fan.angles_deg, fan.response) == ((-30, 0, 30), "linear")
    assert (recipe.driver.hidden, recipe.driver.direct_links) == ((6,), False)
    assert (recipe.rules.score.crash, recipe.rules.score.pace) == (-2, 1)
    assert (recipe.generations, recipe.seconds) == (0, 0.5)
    assert changed("car=gt").car == changed(car="gt").car
    assert changed("car.preset=gt").car.rays == changed().car.rays
    arrays = load_job(SMALL, settings={"driver.hidden": np.array([3, 2])})
    assert arrays.recipe.driver.hidden == (3, 2)


def test_settings_can_mend_what_the_recipe_lacks():
    text = SMALL.read_text().replace("generations = 10", "")
    assert load_job(write("my.toml", text), settings={"seconds": 2}).recipe.seconds == 2


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("seed", "expected KEY=VALUE"),
        ("sed=1", '"seed"'),
        ("popsize=9", '"optimiser.population"'),
        ("optimizer.sigma=1", '"optimiser.sigma"'),
        ("mass=9", '"car.mass_kg"'),
        ("car.rays.noise=0", '"car.rays.0.noise"'),
        ("car.rays.0.angles_deg=-30,30", r"could be \[-30,30\] or -30\.30"),
        ("car.rays.0.angles_deg=[-22,5, 22,5]", "could be"),
        ("seed=" + "9" * 5000, "seed: got"),
        ("trials.start=stand", '"standing"'),
        ("tracks.0.width_m=3", "--width-m"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_setting_names_the_remedy(flag, message):
    with pytest.raises(InputError, match=message):
        changed(flag)


def test_the_manual_has_every_key_and_its_examples_load():
    manual = "".join(page.read_text() for page in sorted(DOCS.rglob("*.md")))
    keys = {key for table in keys_by_table(Recipe).values() for key in table}
    assert {key for key in keys if not re.search(rf"[`\[.]{key}[`\]]", manual)} == set()
    examples = dict(re.findall(r"```toml\n# (\S+)\n(.*?)```", manual, re.DOTALL))
    for name, text in examples.items():
        write(name, text)
    cars = {"kart.toml", "sighted.toml", "wary.toml"}
    assert all(f"{load_job(car=name).recipe.car.name}.toml" == name for name in cars)
    assert all(load_job(name).tracks for name in examples.keys() - cars)


def test_another_car_keeps_the_steering_that_its_grip_needs(tmp_path):
    def taper(car, settings=None):
        return load_job("racer", None, car, settings).recipe.driver.steering_taper

    # It turns at 1 rad/s, so at its 20 m/s it needs half of its lock to reach a grip of 10 m/s².
    turning = {"turn_rate_degps": np.degrees(1), "turning_degps2": 0, "turn_degpm": 0}
    grip = {"grip_mps2": 10, "sideways_friction_per_s": 10, "drive_mps2": 5, "top_speed_mps": 20}
    kart = {"preset": "arcade", "turn_fade_per_mps": 0, **turning, **grip}
    assert taper(kart) == 1
    assert taper(kart, {"driver.steering_taper": 30}) == taper("gt") == 30

    (tmp_path / "kart.toml").write_text(tomli_w.dumps({"car": kart}))
    (tmp_path / "child.toml").write_text('extends = "kart.toml"')
    (tmp_path / "own.toml").write_text('extends = "kart.toml"\ndriver.steering_taper = 30')
    for name, expected in (("kart", 1), ("child", 1), ("own", 30)):
        assert load_job(tmp_path / f"{name}.toml").recipe.driver.steering_taper == expected
