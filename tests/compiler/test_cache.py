"""The compile cache, with a tiny kernel in a copy of the package's `compiler` folder."""

import ast
import importlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lapcraft.compiler import cache, jit, lowering, pipeline

CALLEE = """
from tiny.compiler.jit import inlined

@inlined
def change(x):
    return x + {}
"""
KERNEL = """
from tiny.model.cars.callee import change
from tiny.compiler.jit import kernel

@kernel("a tiny kernel")
def run(x):
    return change(x)
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    root = tmp_path / "source" / "tiny"
    for folder in ("compiler", "model/cars", "sim/engine"):
        (root / folder).mkdir(parents=True)
    for module in (cache, jit, lowering, pipeline):
        source = Path(module.__file__)
        (root / "compiler" / source.name).write_text(
            source.read_text("utf8").replace("from lapcraft.", "from tiny."), "utf8"
        )
    (root / "model/cars" / "callee.py").write_text(CALLEE.format(1))
    (root / "sim/engine" / "step.py").write_text(KERNEL)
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
            answer = importlib.import_module("tiny.sim.engine.step").run(argument)
        finally:
            for name in [name for name in sys.modules if name.split(".")[0] == "tiny"]:
                del sys.modules[name]
        return answer, "Compiling a tiny kernel" in caplog.text

    return run


def test_a_kernel_compiles_once_and_says_so(run_afresh, package, tmp_path):
    assert [run_afresh(), run_afresh()] == [(11, True), (11, False)]
    assert list((tmp_path / "cache").rglob("*.code"))
    assert {path.suffix for path in package.rglob("*.*")} == {".py"}


@pytest.mark.parametrize("place", ["model/cars/callee.py", "model/rules.py"])
def test_a_changed_callee_in_another_file_is_compiled(run_afresh, package, place):
    module = place.removesuffix(".py").replace("/", ".")
    (package / "sim/engine" / "step.py").write_text(KERNEL.replace("model.cars.callee", module))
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
from tiny.sim.engine.step import run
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


def test_a_kernel_outside_the_listed_sources_is_compiled_when_its_file_changes(run_afresh, package):
    (package / "sim/engine/step.py").write_text("from tiny.elsewhere import run")
    for amount in (1, 2):
        (package / "elsewhere.py").write_text(KERNEL.replace("(x)\n", f"(x) * {amount}\n"))
        assert run_afresh() == (11 * amount, True)


def built_in_from(path):
    """The modules that a file's compiled functions take names from; None if it has none."""
    statements = ast.parse(path.read_text("utf8")).body
    marks = {"inlined", "routine", "kernel", "Stage"}
    waiting = [
        line
        for each in statements
        if isinstance(each, ast.FunctionDef) and marks & names_in(*each.decorator_list)
        for line in each.body
    ]
    if not waiting:
        return None
    names = names_in(*waiting)
    for each in reversed(statements):  # A constant may be worked out from earlier ones.
        if isinstance(each, ast.Assign) and names & names_in(*each.targets):
            names |= names_in(each.value)
    return {
        each.module
        for each in statements
        if isinstance(each, ast.ImportFrom)
        and each.module.startswith("lapcraft.")
        and names & {alias.asname or alias.name for alias in each.names}
    }


def names_in(*nodes):
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def test_the_key_covers_every_compiled_function_and_every_constant_that_one_uses():
    root = Path(jit.__file__).parents[1]
    needed = set()
    for path in root.rglob("*.py"):
        if (modules := built_in_from(path)) is not None:
            needed |= {path, *(Path(importlib.import_module(name).__file__) for name in modules)}
    assert {root / "sim/engine/step.py", root / "model/rules.py"} <= needed
    assert needed <= {path for each in cache._COMPILED_SOURCES for path in root.glob(each)}


def test_no_listed_source_has_moved_away():
    root = Path(jit.__file__).parents[1]
    assert [each for each in cache._COMPILED_SOURCES if not any(root.glob(each))] == []
