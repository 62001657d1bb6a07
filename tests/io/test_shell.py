"""Printed commands, read back by a real shell or by the rules that Microsoft publishes."""

import json
import re
import subprocess
import sys

import pytest

from lapcraft.io import shell

WORDS = [
    r"runs\my run",
    "C:\\Jo's $cars\\",
    "a&b|c<d>e^f(g)",
    "100%PATH%",
    'car={"name":"a & b"}',
    'back\\"quote',
    "2.pace=0.8",
    "x,-y",
    "",
    "é`;#@",
]


def on_windows(monkeypatch, variable=None):
    monkeypatch.setattr(sys, "platform", "win32")
    for name in ("MSYSTEM", "PROMPT"):
        monkeypatch.delenv(name, raising=False)
    if variable:
        monkeypatch.setenv(variable, "set")


def as_c_splits(line):
    """By "Parsing C command-line arguments"."""
    words, word, quoted = [], None, False
    while line:
        slashes, quote = re.match(r'(\\*)("?)', line).groups()
        if not quote:
            if line[0] == " " and not quoted:
                words, word = words + [word] * (word is not None), None
            else:
                word = (word or "") + line[0]
            line = line[1:]
            continue
        word, line = (word or "") + slashes[: len(slashes) // 2], line[len(slashes) + 1 :]
        if len(slashes) % 2:
            word += '"'
        elif quoted and line[:1] == '"':
            word, line = word + '"', line[1:]
        else:
            quoted = not quoted
    return words + [word] * (word is not None)


def as_cmd_passes(line):
    """It expands variables, and outside quotes it obeys operators and drops carets."""
    parts = line.replace("%PATH%", "expanded").split('"')
    assert not any(re.search("[&|<>()]", re.sub(r"\^.", "", part)) for part in parts[::2])
    parts[::2] = [re.sub(r"\^(.)", r"\1", part) for part in parts[::2]]
    return '"'.join(parts)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_posix_shell_gives_the_words_back():
    echo = "import json, sys; print(json.dumps(sys.argv[1:]))"
    line = shell.command_line(sys.executable, "-c", echo, *WORDS)
    assert json.loads(subprocess.check_output(line, shell=True)) == WORDS


def test_cmd_gives_the_words_back(monkeypatch):
    on_windows(monkeypatch, "PROMPT")
    words = ["lapcraft", *WORDS, "a\\%b c\\%"]
    assert as_c_splits(as_cmd_passes(shell.command_line(*words))) == words


def test_powershell_is_told_to_stop_parsing_where_its_versions_differ(monkeypatch):
    on_windows(monkeypatch)
    words = [word for word in WORDS if "%" not in word]
    program, rest = shell.command_line("lapcraft", *words).split(" --% ")
    assert (program, as_c_splits(rest)) == ("lapcraft", words)


@pytest.mark.parametrize(
    ("variable", "words", "line"),
    [
        ("PROMPT", ["lapcraft", "--out", r"runs\spa", 20], r"lapcraft --out runs\spa 20"),
        (None, ["lapcraft", "--out", r"runs\spa", 20], r"lapcraft --out runs\spa 20"),
        ("PROMPT", ["lapcraft", r"runs\Jo's run", "x,-y"], 'lapcraft "runs\\Jo\'s run" "x,-y"'),
        (None, ["lapcraft", r"runs\Jo's run", "x,-y"], 'lapcraft "runs\\Jo\'s run" "x,-y"'),
        (None, ["lapcraft", "Jo's $5", "-a.b"], "lapcraft 'Jo''s $5' \"-a.b\""),
        (None, [r"C:\My Python\python", "-m", "a>=1"], r'& "C:\My Python\python" -m "a>=1"'),
        ("MSYSTEM", ["lapcraft", r"runs\spa"], r"lapcraft 'runs\spa'"),
    ],
)
def test_usual_lines_on_windows(variable, words, line, monkeypatch):
    on_windows(monkeypatch, variable)
    assert shell.command_line(*words) == line
