"""A reader who types a page's blocks, from top to bottom, in the current folder."""

import inspect
import json
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import httpx

from lapcraft.apps.cli.main import run
from tests.docs import samples
from tests.docs.command_lines import cut_short, parse, shortened, split
from tests.docs.exceptions import is_run
from tests.learn.samples import launch

TOOLS = {"cat", "cmp", "cp", "diff", "ls", "mkdir", "mv"}
OUTPUT_FLAGS = {"--out", "--png", "--csv", "--trace"}
SERVERS = {"serve": "/health", "studio": ""}
SERVICE = "http://127.0.0.1:8000"


class Reader(ExitStack):
    """Servers that the page leaves running are stopped on leaving the `with`."""

    def __init__(self, page_name, store):
        super().__init__()
        self.page_name, self.store = page_name, store
        self.in_reference = not re.match(r"README|docs/(tutorial|guides/)", page_name)
        self.names, self.service = {}, None

    def follow(self, block):
        if block.language == "sh":
            for offset, words in split(block.text):
                try:
                    self._type(words)
                except Exception as error:
                    error.add_note(f"{self.page_name}:{block.line + offset}: {shlex.join(words)}")
                    raise
        elif named := re.match(r"# (\S+\.(toml|py))\n", block.text):
            self._provide_for(block.text)
            Path(named[1]).write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            self._provide_for(block.text)
            source = "\n" * (block.line - 1) + block.text
            exec(compile(source, self.page_name, "exec"), self.names)

    def _type(self, words):
        in_background = words[-1] == "&"
        program, *rest = words[:-1] if in_background else words
        if program == "lapcraft":
            parse(rest)
        if not is_run(" ".join(words), in_reference=self.in_reference):
            return
        after = zip(words, rest, strict=False)
        self._provide(word for before, word in after if before not in OUTPUT_FLAGS)
        rest = [each for word in rest for each in _expanded(word)]
        if program == "lapcraft" and rest[0] in SERVERS:
            self._serve(rest, in_background)
        elif program == "lapcraft":
            assert run(cut_short(rest)) == 0
        elif program == "curl":
            [url] = (word for word in rest if word != "-s")
            assert self.service, "no server is running"
            assert url.startswith(f"{SERVICE}/")
            _get(self.service + url.removeprefix(SERVICE))
        else:
            assert program in TOOLS, "neither run nor listed in tests/docs/exceptions.py"
            subprocess.run([program, *rest], check=True)

    def _provide_for(self, code):
        modules = re.findall(r"^from (\w+) import ", code, re.M)
        self._provide([*re.findall(r'"([^"\n]+)"', code), *(f"{each}.py" for each in modules)])

    def _provide(self, words):
        for word in words:
            for name in samples.REFERENCE_SAMPLES if self.in_reference else samples.SAMPLES:
                if f"{word}/".startswith(f"{name}/") and not Path(name).exists():
                    shutil.copytree(samples.made(name, self.store), ".", dirs_exist_ok=True)

    def _serve(self, words, in_background):
        if in_background:
            self.service = self.enter_context(_server(words))
        elif words == ["studio"]:
            _try_the_plain_studio()
        else:
            with _server(words):
                pass


@cache
def _try_the_plain_studio():
    """Many pages have this line, and it needs nothing of theirs."""
    with _server(["studio"]):
        pass


@contextmanager
def _server(words):
    """It listens on a free port, answers, and ends well at Ctrl-C."""
    quiet = ["--no-browser"] * (words[0] == "studio")
    with launch(*words, *quiet, "--port", 0, "--json", cwd=Path.cwd(), stderr=None) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            _get(url + SERVERS[words[0]])
            yield url
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 0
        finally:
            process.kill()


def _get(url):
    httpx.get(url, timeout=120, trust_env=False).raise_for_status()


def _expanded(word):
    return ("*" in word and sorted(map(str, Path().glob(word)))) or [word]


def cutting_short(function):
    """A function of `lapcraft`, with its work cut as its command's is."""
    signature = inspect.signature(function)

    def call(*arguments, **keywords):
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        bound.arguments.update(shortened(function.__name__, bound.arguments))
        return function(*bound.args, **bound.kwargs)

    return call
