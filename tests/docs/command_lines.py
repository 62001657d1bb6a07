"""Reading a `lapcraft` command line with the real parser, and cutting its work short."""

import re
import shlex
from pathlib import Path

from typer.main import get_command

from lapcraft.apps.cli.main import app

GENERATIONS = 2
RACE_S = 5
MOST = {"minutes": 0.3, "seeds": 2, "laps": 1, "count": 3, "threads": 1, "game-minutes": 5}
_ROOT = get_command(app)


def split(text):
    """The lines of a shell block, as (number from 0, words). Variables set for one are dropped."""
    for match in re.finditer(r"(?:.*\\\n)*.*\n", text):
        words = shlex.split(match[0].replace("\\\n", " "), comments=True)
        while words and re.match(r"[A-Z_]+=", words[0]):
            del words[0]
        if words:
            yield text.count("\n", 0, match.start()), words


def find(words):
    """The command that the words after `lapcraft` name, and the words that are left for it."""
    command = _ROOT
    while words and words[0] in getattr(command, "commands", {}):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def flags_of(command):
    flags = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
    return {"--help", *flags}


def parse(words):
    """The value of each flag and argument. A line that the command would not take is an error."""
    command, rest = find(words)
    if "--help" in rest:
        return {}
    assert not hasattr(command, "commands"), f"no such command: {shlex.join(words)}"
    values = command.make_context(command.name, list(rest)).params
    return {each.opts[0].lstrip("-"): values.get(each.name) for each in command.params}


def shortened(name, given):
    """What to change in the arguments of a command or function, so that it is soon done."""
    changes = {key: most for key, most in MOST.items() if (given.get(key) or 0) > most}
    if "threads" in given:
        changes["threads"] = 1
    if name == "evaluate":
        changes["seeds"] = MOST["seeds"]
    if name == "train":
        has_goal = given.get("seconds") or given.get("generations")
        # A run's folder holds the generations that it had, which a repeat must have too.
        if has_goal or not (given.get("resume") or Path(given.get("recipe") or "-").is_dir()):
            generations = GENERATIONS * (2 if given.get("resume") else 1)
            changes |= {"generations": generations, "seconds": None}
    return changes


def cut_short(words):
    words = list(words)
    for key, value in shortened(words[0], parse(words)).items():
        if f"--{key}" in words:
            at = words.index(f"--{key}")
            del words[at : at + 2]
        if value is not None:
            words += [f"--{key}", str(value)]
    if words[0] in ("race", "evaluate"):
        words += ["--set", f"rules.time_limit_s={RACE_S}"]
    return words
