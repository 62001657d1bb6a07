"""What a newcomer relies on to find things. `lint-imports` checks the layers and import circles."""

import ast
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import lapcraft

SOURCE, TESTS = Path(lapcraft.__file__).parent, Path(__file__).parent
ACROSS_PACKAGES = {"docs", "examples", "faults", "fuzz", "oracle", "released"}


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(path.relative_to(SOURCE).as_posix())
    assert "Track" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_each_folder_of_tests_is_named_after_a_package():
    folders = {path.parent.relative_to(TESTS) for path in TESTS.rglob("test_*.py")}
    strays = {str(folder) for folder in folders if not (SOURCE / folder).is_dir()}
    assert strays <= ACROSS_PACKAGES


def test_every_benchmark_still_imports():
    paths = (TESTS.parent / "benchmarks").glob("[!_]*")
    names = [path.stem for path in paths if path.suffix in (".py", "")]
    assert "speed" in names
    for name in set(names) - {"lidar_peer", "ppo_peer"}:  # Each runs in its peer's environment.
        import_module(f"benchmarks.{name}")
