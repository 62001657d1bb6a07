"""The table of targets is the only place that lists them."""

import subprocess
import sys

from lapcraft.exports.targets import TARGETS
from tests.exports import runners

WITH_ONE_MORE_LINE = """
from pathlib import Path
from lapcraft.exports import targets
targets.TARGETS["module"] = targets._source("A module", ".es", "javascript:JavaScript")

from lapcraft.apps.cli.main import run
from lapcraft.apps.studio.downloads import exported_files
from lapcraft.apps.studio.keep.describe import describe
from lapcraft.apps.studio.library import Library

run(["export", "--help"])
run(["export", "vehicle", "--to", "module"])
library = Library(Path.cwd(), print, print)
assert "A module" in str(describe(library, "drivers", "vehicle"))
assert exported_files(library, "module", "vehicle") == {"driver.es": Path("driver.es").read_bytes()}
"""


def test_one_more_line_gives_a_language_to_the_command_its_help_and_the_studio(tmp_path):
    command = [sys.executable, "-c", WITH_ONE_MORE_LINE]
    said = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True)
    assert "html or module." in " ".join(said.stdout.replace("│", " ").split())
    assert "export default class Driver" in (tmp_path / "driver.es").read_text("utf-8")


def test_every_language_is_run_for_real():
    languages = {name for name, target in TARGETS.items() if target.printer and not target.bare}
    assert languages == runners.TARGETS.keys()
