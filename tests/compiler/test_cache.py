"""The compile cache, with a tiny kernel in a copy of the package's `compiled` folder."""

import importlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lapcraft.compiler import cache, jit

CALLEE = """
from tiny.compiled.jit import inlined

@inlined
def change(x):
    return x + {}
"""
KERNEL = """
from tiny.cars.callee import change
from tiny.compiled.jit import kernel

@kernel("a tiny kernel")
def run(x):
    return change(x)
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    root = tmp_path / "source" / "tiny"
    for folder in ("compiled", "cars", "engine"):
        (root / folder).mkdir(parents=True)
    for module in (cache, jit):
        source = Path(module.__file__)
        (root / "compiled" / source.name).write_text(
            source.read_text("utf8").replace("from lapcraft.", "from tiny."), "utf8"
        )
    (root / "cars" / "callee.py").write_text(CALLEE.format(1))
    (root / "engine" / "step.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(root.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("LAPCRAFT_CACHE_DIR", str(tmp_path / "cache"))
    return root


@pytest.fixture
def run_afresh(package, caplog):
    """Import the package anew, and return the kernel's answer and whether it was compiled."""

    def run(argument=10):
        caplog.clear()
        try:
            answer = importlib.import_module("tiny.engine.step").run(argument)
        finally:
            for name in [name for name in sys.modules if name.split(".")[0] == "tiny"]:
                del sys.modules[name]
        return answer, "Compiling a tiny kernel" in caplog.text

    return run


def test_a_kernel_compiles_once_and_says_so(run_afresh, package, tmp_path):
    assert [run_afresh(), run_afresh()] == [(11, True), (11, False)]
    assert list((tmp_path / "cache").rglob("*.code"))
    assert {path.suffix for path in package.rglob("*.*")} == {".py"}


@pytest.mark.parametrize("place", ["cars/callee.py", "rules.py"])
def test_a_changed_callee_in_another_file_is_compiled(run_afresh, package, place):
    module = place.removesuffix(".py").replace("/", ".")
    (package / "engine" / "step.py").write_text(KERNEL.replace("cars.callee", module))
    for amount in (1, 2):
        (package / place).write_text(CALLEE.format(amount))
        assert run_afresh() == (10 + amount, True)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda code: code[:999], lambda code: code[:999] + b"\xaa\x55" + code[1001:]],
    ids=["empty", "cut short", "changed"],
)
def test_a_damaged_cache_costs_one_compile(run_afresh, tmp_path, damage):
    run_afresh()
    (path,) = (tmp_path / "cache").rglob("*.code")
    path.write_bytes(damage(path.read_bytes()))
    assert [run_afresh(), run_afresh()] == [(11, True), (11, False)]


def test_each_signature_has_its_own_code(run_afresh):
    assert [run_afresh(1), run_afresh(1.5)] == [(2, True), (2.5, True)]
    assert [run_afresh(1.5), run_afresh(1)] == [(2.5, False), (2, False)]


def test_the_same_sources_elsewhere_need_no_compile(run_afresh, package, tmp_path, monkeypatch):
    run_afresh()
    monkeypatch.syspath_prepend(shutil.move(package.parent, tmp_path / "elsewhere"))
    assert run_afresh() == (11, False)


def test_a_cache_that_can_only_be_read_is_used(run_afresh, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    run_afresh()
    monkeypatch.setattr(Path, "mkdir", refuse)
    assert run_afresh() == (11, False)


def test_a_cache_that_cannot_be_written_costs_a_compile_each_time(run_afresh, tmp_path, caplog):
    (tmp_path / "cache").write_text("A file is in the folder's way.")
    assert [run_afresh(), run_afresh()] == [(11, True), (11, True)]
    assert "LAPCRAFT_CACHE_DIR" in caplog.text


def test_two_processes_at_once_on_a_cold_cache(run_afresh, package, tmp_path):
    """Neither puts its file in place until both have written one."""
    script = """
import pathlib, sys
from tiny.engine.step import run
replace = pathlib.Path.replace
pathlib.Path.replace = lambda *paths: (print("written", flush=True), input(), replace(*paths))
print(run(10))
"""
    how = {"cwd": package.parent, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    pair = [subprocess.Popen([sys.executable, "-c", script], text=True, **how) for _ in "ab"]
    assert [each.stdout.readline() for each in pair] == ["written\n"] * 2
    assert [each.communicate("\n")[0] for each in pair] == ["11\n"] * 2
    assert [path.suffix for path in (tmp_path / "cache").glob("*/*")] == [".code"]
    assert run_afresh() == (11, False)


def test_every_source_that_compiles_anything_is_part_of_the_key():
    root = Path(jit.__file__).parents[1]
    users = [path for path in root.rglob("*.py") if "compiled.jit import" in path.read_text("utf8")]
    assert len(users) > 5
    assert set(users) <= {path for each in cache._COMPILED_SOURCES for path in root.glob(each)}
