"""What this version offers, a fact to a line. `surface.txt` lists those that are promised.

`python -m tests.released.surface` adds what is new to that list, and never drops a line.
"""

import csv
import dataclasses
import inspect
import io
import json
import re
import shlex
import shutil
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Literal, get_args, get_origin
from unittest.mock import patch

import gymnasium
import typer
from pydantic import BaseModel

import lapcraft as lc
from lapcraft.apps.cli.main import app, run
from lapcraft.envs.actions import ACTIONS
from lapcraft.envs.observations import OBSERVATIONS
from lapcraft.envs.registration import RACE
from lapcraft.envs.task import OPTIONS, RESET_OPTIONS, Task
from lapcraft.exports.targets import TARGETS
from lapcraft.learn.evaluation.rows import Evaluation
from lapcraft.learn.imitation.models import MODELS
from lapcraft.learn.imitation.result import Imitation, Model
from lapcraft.learn.imitation.road_test import RoadTest
from lapcraft.learn.racing.standings import TrackResult
from lapcraft.learn.recipes import builtin as builtin_recipes
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.learn.recording.record import Recording
from lapcraft.model.cars.models import AnyModel
from lapcraft.model.cars.presets import PRESETS
from lapcraft.model.drivers import builtin as builtin_drivers
from lapcraft.model.tracks import builtin as builtin_tracks
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.sim.remote.latency import Latency
from lapcraft.studies.catalogue import STUDIES
from tests.apps.serve.served import client_of
from tests.learn.fitting.games import tutorial_drive, written

HERE = Path(__file__).resolve().parent
LIST, STORED, ROOT = HERE / "surface.txt", HERE / "1", HERE.parents[1]

_CALLS = {
    "train": "--out run --resume --threads 1",
    "race": "run --laps 1 --trace trace.csv",
    "evaluate": "run --seeds 1 --laps 1 --threads 1 --csv results.csv",
    "record": "run --minutes 0.01 --out short.csv",
    "imitate": "log.csv --model linear --laps 1 --out taught",
    "export": "run --to js",
    "reproduce": "rain --seeds 1 --threads 1 --out study",
    "serve": "run --port 0",
    "studio": "--port 0 --no-browser",
    "track show": "oval --raceline line.csv --png oval.png",
    "track convert": "oval oval.json",
    "track generate": "--png sheet.png",
    "track list": "",
    "car fit": "drive.csv --scale 1 --axes x,y --model arcade",
    "car show": "gt",
    "recipe list": "",
    "recipe show": "racer",
}
"""The arguments with which each command is run, to see what it prints and writes."""
_KEYED_BY_DATA = {"rmse", "baseline_rmse", "importances", "columns", "mishaps", "never_exercised"}
_LISTED_ELSEWHERE = {"car", "rules", "recipe"}
_TRACE_COLUMNS_IN_ORDER = 8
_RETURNED = (Evaluation, Imitation, Latency, Model, Recording, RoadTest, TrackResult)
_KEPT_BY_RACER = ("decision_steps", "driver", "car.name", "optimiser.kind", "genes.0.name")
"""What a recipe that extends `racer` may count on. The rest is tuning."""


def offered():
    parts = commands, printed, python, keys, built_in, environments, routes, words
    return list(dict.fromkeys(line for part in parts for line in part()))


def promised():
    lines = LIST.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def broken(promises, facts):
    """A fact may say more than was promised: a key may gain a default, and a flag may repeat."""
    starts = {fact[: gap.start()] for fact in facts for gap in re.finditer(" |$", fact)}
    return [line for line in promises if line not in starts]


def extended(lines, facts):
    """The list with each new fact after the one that comes before it. It loses no line."""
    lines, at = list(lines), len(lines)
    for fact in facts:
        if fact not in lines:
            lines.insert(at, fact)
        at = lines.index(fact) + 1
    return lines


def command_table(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from command_table(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def commands():
    for name, command in command_table():
        yield f"command {name}"
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for number, argument in enumerate(arguments, 1):
            yield f"argument {name} #{number}" + " repeats" * (argument.nargs < 0)
            if not argument.required:
                yield f"argument {name} #{number} is optional"
        for option in (each for each in command.params if each not in arguments):
            value = "VALUE" + " repeats" * option.multiple + _default(option.default)
            for flag in option.opts + option.secondary_opts:
                yield f"flag {name} {flag} {'switch' if option.is_flag else value}"


def printed():
    """The keys that each command prints, and the files and columns that it writes."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(STORED / "runs/cma", "run")
        for path in STORED.glob("log.*"):
            shutil.copy(path, folder)
        written(Path("drive.csv"), tutorial_drive(25))
        unpainted = patch("matplotlib.figure.Figure.savefig")
        with patch.dict(STUDIES, rain="tests.studies.rain"), unpainted:
            for name, arguments in _CALLS.items():
                yield from _tree(f"json {name} ", _result(f"{name} {arguments}"))
        yield from _tree("json any-failure ", _result("race nowhere"))
        for name in ("run", "taught", "study"):
            for path in sorted(Path(name).rglob("[!.]*.*")):
                yield f"file {path.as_posix()}"
        for path in map(Path, ("run/history.csv", "trace.csv", "results.csv")):
            yield from _columns(path)
        for path in sorted(Path("study").glob("*.csv")):
            yield from _columns(path)
        summary = json.loads(Path("taught/imitation.json").read_text(encoding="utf-8"))
        yield from _tree("json imitation.json ", summary)
        _, wiring = lc.export(STORED / "drivers/braitenberg.json", "onnx")
        yield from _tree("json driver.onnx.json ", json.loads(wiring.read_text(encoding="utf-8")))
        yield from _exported_members()


class _Impatient(io.StringIO):
    """Presses Ctrl-C when a server has said that it is ready."""

    def flush(self):
        if list(json.loads(self.getvalue().splitlines()[-1])) != ["error"]:
            raise KeyboardInterrupt


def _result(line):
    with redirect_stdout(_Impatient()) as out, redirect_stderr(io.StringIO()):
        run([*shlex.split(line), "--json"])
    result = json.loads(out.getvalue().splitlines()[0])
    assert ("error" in result) == ("nowhere" in line), (line, result)
    return result


def _tree(prefix, value):
    for key, inner in value.items():
        yield prefix + key
        if key == "drift":
            yield from _tree(f"{prefix}drift.MODEL.", next(iter(inner.values())))
        elif isinstance(inner, dict) and key not in _KEYED_BY_DATA | _LISTED_ELSEWHERE:
            yield from _tree(f"{prefix}{key}.", inner)
        elif isinstance(inner, list) and inner and isinstance(inner[0], dict):
            yield from _tree(f"{prefix}{key}[].", inner[0])


def _columns(path):
    with path.open(encoding="utf-8") as file:
        for number, name in enumerate(next(csv.reader(file)), 1):
            fixed = path.name != "trace.csv" or number <= _TRACE_COLUMNS_IN_ORDER
            yield f"column {path.as_posix()} {name}" + f" #{number}" * fixed


def _exported_members():
    """What a game's own code calls."""
    patterns = {
        "gdscript": r"^func ([a-z]\w*\(.*\))|^var ([a-z]\w*)|^const (PERIOD_S|RAY_\w+)",
        "js": r"^  (\w+\(.*\)) \{$|^  (?:static )?(\w\w+) =",
        "csharp": r"^    public ([^=;{]+?) [={]",
    }
    page = re.sub("_", "", manual("exporting.md").lower())
    for to, pattern in patterns.items():
        for driver in ("braitenberg", "waypoint")[: 1 + (to == "js")]:  # The second is slow.
            (path,) = lc.export(STORED / f"drivers/{driver}.json", to, overwrite=True)
            for groups in re.findall(pattern, path.read_text(encoding="utf-8"), re.MULTILINE):
                member = " ".join("".join(groups).split())
                name = re.search(r"(\w+)(?:\(|$)", member)[1].replace("_", "").lower()
                if re.search(rf"`{name}\b", page):
                    yield f"exported {to} {member}"


def python():
    for name in lc.__all__:
        yield f"python {name}"
        if inspect.isfunction(thing := getattr(lc, name)):
            yield from calls(name, thing)
    for kind in (lc.Policy, lc.Problem, lc.Simulation):
        yield from calls(kind.__name__, kind)
    for error in (lc.InputError, lc.TrainingInterrupted):
        yield f"python {error.__name__} is a {error.__base__.__name__}"
    made = lc.InputError(""), lc.TrainingInterrupted(None), lc.Simulation("oval", threads=1)
    for thing in (*made, lc.Driver, lc.Problem, lc.RaceResult, lc.Run, lc.Track, *_RETURNED):
        yield from _members(thing)
    yield from _keys("python load_track ", TrackOptions)
    yield from _keys("python Obstacle ", lc.Obstacle)


def calls(name, function):
    """Each way to give arguments by position, and each name."""
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    ordered = [each for each in given if each.kind is each.POSITIONAL_OR_KEYWORD]
    for count in range(sum(each.default is each.empty for each in ordered), len(ordered) + 1):
        yield f"python {name}({', '.join(each.name for each in ordered[:count])})"
    for each in given:
        if each.kind is not each.VAR_KEYWORD:
            yield f"python {name} {each.name}{_default(each.default)}"


def _members(thing):
    """Those that the manual names in the type's row, or in the section after its call."""
    kind = thing if inspect.isclass(thing) else type(thing)
    pattern = rf"^\| `{kind.__name__}` \|.*|^`{kind.__name__}\((?s:.*?)(?=^## |\Z)"
    text = "".join(re.findall(pattern, manual("python.md"), re.MULTILINE))
    own = {*dir(thing), *getattr(kind, "model_fields", ())}
    own |= (
        {field.name for field in dataclasses.fields(kind)}
        if dataclasses.is_dataclass(kind)
        else set()
    )
    for name in re.findall(r"`([a-z]\w*)[`(]", text):
        if name in own:
            yield f"python {kind.__name__}.{name}"
            if inspect.isfunction(member := getattr(kind, name, None)):
                yield from calls(f"{kind.__name__}.{name}", member)


def keys():
    for model in get_args(AnyModel):
        yield from _keys(f"key car {model.model_fields['model'].default}: ", model)
    yield from _keys("key driver ", lc.Driver, but={"car"})
    yield from _keys("key recipe ", Recipe, but=lc.Driver.model_fields)


def _keys(prefix, schema, but=()):
    for name, field in schema.model_fields.items():
        if name in but:
            continue
        parts = list(_parts(field.annotation))
        tables = [part for part in parts if inspect.isclass(part) and issubclass(part, BaseModel)]
        choices = [each for part in parts if get_origin(part) is Literal for each in get_args(part)]
        plain = not tables and not field.is_required()
        yield (
            prefix
            + name
            + (_default(field.get_default(call_default_factory=True)) if plain else "")
        )
        chosen = choices[1:] or field.is_required()
        yield from (f"{prefix}{name} may be {choice}" for choice in choices if chosen)
        for table in tables:
            kind = (
                f"[{table.model_fields['kind'].default}]" if name in ("driver", "optimiser") else ""
            )
            yield from _keys(f"{prefix}{name}{kind}.", table)


def _parts(annotation):
    yield annotation
    for part in get_args(annotation):
        yield from _parts(part)


def built_in():
    names = {
        "driver": builtin_drivers.FILES,
        "recipe": builtin_recipes.FILES,
        "study": STUDIES,
        "export-target": TARGETS,
        "imitation-model": MODELS,
    }
    yield from (f"built-in {kind} {name}" for kind, table in names.items() for name in table)
    for name in (*builtin_tracks.NAMES, "random:1"):
        track = lc.load_track(name)
        yield f"built-in track {name} {track.length_m:.0f} m, {track.width_min_m:.2g} m wide"
    for name, figures in PRESETS.items():
        yield from (f"built-in car {name} {key}{_default(value)}" for key, value in figures.items())
    racer = load_job("racer").recipe.as_settings()
    for dotted in _KEPT_BY_RACER:
        value = racer
        for key in dotted.split("."):
            value = value[int(key) if key.isdigit() else key]
        for key, each in value.items() if isinstance(value, dict) else [("", value)]:
            if key != "weights":
                yield f"built-in recipe racer {dotted}{key and '.'}{key}{_default(each)}"


def environments():
    single, batch = gymnasium.make(RACE).unwrapped, lc.make_vec(2, threads=1).unwrapped
    race = lc.parallel_env(threads=1)
    shared = inspect.signature(Task).parameters
    yield from (f"environment option {key}{_default(shared[key].default)}" for key in OPTIONS)
    yield from (f"environment option actions may be {name}" for name in ACTIONS)
    yield from (f"environment option observations may be {name}" for name in OBSERVATIONS)
    yield from (f"environment reset {key}" for key in RESET_OPTIONS)
    yield f"environment {RACE} observes {single.observation_space.shape[0]} numbers"
    yield from (f"environment agent {name}" for name in race.possible_agents)
    infos = single.reset()[1], batch.reset()[1], race.reset()[1]["car_0"]
    for name, env, info in zip(
        ("single", "vector", "parallel"), (single, batch, race), infos, strict=True
    ):
        for each in inspect.signature(type(env).__init__).parameters.values():
            if each.default is not each.empty:
                default = getattr(each.default, "value", each.default)
                yield f"environment {name} option {each.name}{_default(default)}"
        yield from (f"environment {name} info {key}" for key in info if key[0] != "_")


def routes():
    client = client_of(lc.load_driver(STORED / "imitation"))
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)
    yield from (
        f"route GET {path}" for path in ("/docs", "/openapi.json") if client.get(path).is_success
    )
    description = client.get("/driver").json()
    question = {
        "readings": {each["name"]: 1 for each in description["inputs"]},
        "car_id": 1,
        "reset": True,
    }
    yield from _tree("json /driver ", description)
    yield from _tree("json /health ", client.get("/health").json())
    for body in (question, {"batch": [question]}, {}):
        yield from _tree("json /predict ", client.post("/predict", json=body).json())


def words():
    """The variables and error codes that the source and the manual both have."""
    source = "".join(path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("src/**/*.py")))
    page = manual("commands.md")
    variables = re.findall(r"^\| `(LAPCRAFT_\w+)", page, re.MULTILINE)
    yield from (f"variable {name}" for name in variables if f'"{name}"' in source)
    for status, codes in re.findall(r"^\| (\d+) \|.*\|(.*)\|$", page, re.MULTILINE):
        named = re.findall(r"`(\w+)`", codes)
        yield from (f"error {code} exits {status}" for code in named if f'"{code}"' in source)


def manual(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def _default(value):
    if value is None or value is inspect.Parameter.empty:
        return ""
    # So that 1 and 1.0 are one value, whatever the last digits of a platform's arithmetic.
    text = json.dumps(value)
    return " = " + re.sub(r"\d+\.\d+(e-?\d+)?", lambda number: f"{float(number[0]):.9g}", text)


def main():
    before, facts = LIST.read_text(encoding="utf-8").splitlines(), offered()
    after = extended(before, facts)
    LIST.write_text("\n".join(after) + "\n", encoding="utf-8")
    print(f"Added {len(after) - len(before)} lines to {LIST.name}.")
    for line in broken(promised(), facts):
        print(f"No longer true: {line}")


if __name__ == "__main__":
    main()
