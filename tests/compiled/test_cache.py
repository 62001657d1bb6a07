"""The compile cache, with a tiny kernel in a copy of the package's `compiled` folder."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest

from lapcraft.compiled import jit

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
    shutil.copy(jit.__file__, root / "compiled")
    (root / "cars" / "callee.py").write_text(CALLEE.format(1))
    (root / "engine" / "step.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(root.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("LAPCRAFT_CACHE_DIR", str(tmp_path / "cache"))
    return root


@pytest.fixture
def run_afresh(package, caplog):
    """Import the package anew, and return the kernel's answer and whether it was compiled."""

    def run():
        caplog.clear()
        try:
            answer = importlib.import_module("tiny.engine.step").run(10)
        finally:
            for name in [name for name in sys.modules if name.split(".")[0] == "tiny"]:
                del sys.modules[name]
        return answer, "Compiling a tiny kernel" in caplog.text

    return run


def test_a_kernel_compiles_once_and_says_so(run_afresh, package, tmp_path):
    assert [run_afresh(), run_afresh()] == [(11, True), (11, False)]
    assert list((tmp_path / "cache").rglob("*.nbc"))
    assert not list(package.rglob("*.nb?"))


@pytest.mark.parametrize("place", ["cars/callee.py", "rules.py"])
def test_a_changed_callee_in_another_file_is_compiled(run_afresh, package, place):
    module = place.removesuffix(".py").replace("/", ".")
    (package / "engine" / "step.py").write_text(KERNEL.replace("cars.callee", module))
    for amount in (1, 2):
        (package / place).write_text(CALLEE.format(amount))
        assert run_afresh() == (10 + amount, True)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_cache_costs_one_compile(run_afresh, tmp_path, pattern, kept):
    run_afresh()
    (path,) = (tmp_path / "cache").rglob(pattern)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert [run_afresh(), run_afresh()] == [(11, True), (11, False)]


def test_a_cache_that_cannot_be_written_costs_a_compile_each_time(run_afresh, tmp_path, caplog):
    (tmp_path / "cache").write_text("A file is in the folder's way.")
    assert [run_afresh(), run_afresh()] == [(11, True), (11, True)]
    assert "LAPCRAFT_CACHE_DIR" in caplog.text


def test_every_source_that_compiles_anything_is_part_of_the_key():
    root = Path(jit.__file__).parents[1]
    users = [path for path in root.rglob("*.py") if "compiled.jit import" in path.read_text("utf8")]
    assert len(users) > 5
    assert set(users) <= {path for each in jit._COMPILED_SOURCES for path in root.glob(each)}
