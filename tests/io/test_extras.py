"""The line that installs a missing extra. The install check runs it for real."""

import shlex
import sys
from importlib import metadata

import pytest

from lapcraft.io import extras

DECLARED = [
    "numpy>=2.0",
    "distributed>=2025.1; extra == 'cluster'",
    "numba-cuda-mlir[cu12]>=0.6.1 ; (sys_platform != 'never') and extra == \"cuda\"",
    "numba<0.63 ; sys_platform != 'never'",
    "onnxruntime>=1.32; sys_platform != 'never' and extra == 'onnx'",
    "onnxruntime<1.24; sys_platform == 'never' and extra == 'onnx'",
    "gymnasium>=1.1; extra == 'gym'",
    "pettingzoo>=1.25; extra == 'gym'",
]
PYTHON = "/home/a b/$env/python"


def words(extra):
    error = extras.missing_extra(extra, "This", ImportError("No module named 'that'"))
    assert error.code == "missing_extra"
    return shlex.split(str(error).splitlines()[-1])


@pytest.mark.skipif(sys.platform == "win32", reason="reads the line as a POSIX shell would")
@pytest.mark.parametrize(
    ("has_pip", "has_uv", "command"),
    [
        (True, True, [PYTHON, "-m", "pip", "install"]),
        (False, True, ["uv", "pip", "install", "--python", PYTHON]),
        (False, False, [PYTHON, "-m", "ensurepip", "&&", PYTHON, "-m", "pip", "install"]),
    ],
)
def test_it_names_this_python_and_the_extras_own_packages(has_pip, has_uv, command, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda _: DECLARED)
    monkeypatch.setattr(sys, "executable", PYTHON)
    monkeypatch.setattr(extras, "find_spec", lambda _: has_pip)
    monkeypatch.setattr(extras.shutil, "which", lambda _: has_uv)
    assert words("gym") == [*command, "gymnasium>=1.1", "pettingzoo>=1.25"]
    assert words("cuda") == [*command, "numba-cuda-mlir[cu12]>=0.6.1"]
    assert words("onnx") == [*command, "onnxruntime>=1.32"]  # Not another platform's as well.


def test_with_no_install_it_names_the_clone(monkeypatch):
    def not_installed(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "requires", not_installed)
    assert words("gym")[-1] == ".[gym]"
