"""Runs an exported class for real, in its own language.

A call is a name in snake case and its arguments. It calls a method, or else sets or gets a member.
Calls and results cross as binary doubles, since Godot reads decimals only nearly. A call is its
name's number, its count of arguments, and each of those: -1 and a number, -2 and a truth, a
length and an array, or -3 and such an array of pairs. A result is a length and an array.
Lua 5.1 cannot read binary numbers, so it has the same as text.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from lapcraft.compiler.printers.language import camel
from tests.conftest import unavailable
from tests.exports.c_calls import cases

HOSTS = Path(__file__).with_name("hosts")
STRICTLY = "-pedantic -Wall -Wextra -Werror"
TARGETS = {
    "js": ("driver.mjs", "host.mjs", ["node host.mjs"]),
    "csharp": ("Driver.cs", "Host.cs", ["mcs -warnaserror Host.cs Driver.cs", "mono Host.exe"]),
    "gdscript": ("driver.gd", "host.gd", ["godot3-server --path . -s host.gd"]),
    "python": ("driver.py", "host.py", ["python3 -I -S -W error host.py"]),
    "lua": ("driver.lua", "host.lua", ["lua5.4 host.lua"]),
    "c": ("driver.h", "host.c", [f"gcc -std=c99 {STRICTLY} host.c -o host -lm", "./host"]),
}
OTHER_RUNTIMES = {
    "gdscript in Godot 4": ("driver.gd", "host.gd", ["godot4 --headless --path . -s host.gd"]),
    "lua in LuaJIT": ("driver.lua", "host.lua", ["luajit host.lua"]),
    "lua in 5.1": ("driver.lua", "host.lua", ["lua5.1 host.lua"]),
    "c as C++": ("driver.h", "host.c", [f"g++ -O2 {STRICTLY} -x c++ host.c -o host", "./host"]),
}
RUNTIMES = TARGETS | OTHER_RUNTIMES
IN_GODOT_4 = {
    r"var (\w+) = File.new\(\)": r"var \1",
    r"(\w+)\.open\((.*)File": r"\1 = FileAccess.open(\2FileAccess",
    r"get_len\(": "get_length(",
    r"\.empty": ".is_empty",
    "OS.get_ticks": "Time.get_ticks",
}
END = "THE END"
"""Godot exits with 0 whatever went wrong, so a host prints this last."""


def target_of(runtime):
    return runtime.split()[0]


def program(name):
    return shutil.which(name) or unavailable(f"needs {name}")


def run(target, source, calls, timeout_s=120):
    """The numbers that each call gives, from one instance of the class in `source`."""
    results = _decoded(_written(target, source, calls, timeout_s, "results"))
    assert len(results) == len(calls)
    return results


def timed(target, source, calls, timeout_s=600):
    """The seconds that each call takes, in any language but C#."""
    return _written(target, source, calls, timeout_s, "times")


def _written(target, source, calls, timeout_s, wanted):
    file, host, commands = RUNTIMES[target]
    names = list(dict.fromkeys(name for name, *_ in calls))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / file).write_text(source, encoding="utf-8")
        text = (HOSTS / host).read_text("utf-8")
        for old, new in IN_GODOT_4.items() if "Godot 4" in target else ():
            text = re.sub(old, new, text)
        (folder / host).write_text(text, "utf-8")
        (folder / "project.godot").write_text(f"config_version={4 + ('Godot 4' in target)}\n")
        (folder / "names.txt").write_text(" ".join(names))
        suffix, separator = ("txt", " ") if host == "host.lua" else ("bin", "")
        _encoded(calls, names).tofile(folder / f"calls.{suffix}", separator)
        if host == "host.c":
            (folder / "cases.h").write_text(cases(source, names))
        for command in commands:
            said = output(command.split(), folder, timeout_s)
        assert END in said, said[-3000:]
        assert "SCRIPT ERROR" not in said, said[:3000]
        return np.fromfile(folder / f"{wanted}.{suffix}", sep=separator)


@contextmanager
def live(source, cars):
    """A JavaScript driver for each car. Gives a function from a name and each one's arguments to
    each one's result."""
    with tempfile.TemporaryDirectory() as temporary:
        Path(temporary, "driver.mjs").write_text(source, encoding="utf-8")
        words = [program("node"), shutil.copy(HOSTS / "live.mjs", temporary), str(cars)]
        pipe = subprocess.PIPE
        with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True) as node:

            def each(name, arguments):
                line = json.dumps([camel(name), arguments]).replace("NaN", "null")
                print(line, file=node.stdin, flush=True)
                return json.loads(node.stdout.readline())

            try:
                yield each
            finally:
                node.kill()


def output(words, folder, timeout_s):
    done = subprocess.run(
        [words[0] if "/" in words[0] else program(words[0]), *words[1:]],
        cwd=folder,
        env=os.environ | dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(folder)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=timeout_s,
        check=False,
    )
    assert done.returncode == 0, done.stdout[:3000]
    return done.stdout


def _encoded(calls, names):
    stream = []
    for name, *given in calls:
        stream += [names.index(name), len(given)]
        for value in given:
            if np.ndim(value) == 2:
                stream += [-3, np.size(value), *np.ravel(value)]
            elif np.ndim(value):
                stream += [len(value), *value]
            else:
                stream += [-2 if isinstance(value, bool) else -1, value]
    return np.array(stream, float)


def _decoded(stream):
    results, at = [], 0
    while at < len(stream):
        stop = at + 1 + int(stream[at])
        results.append(stream[at + 1 : stop])
        at = stop
    return results
