"""One training at a time has a run's folder."""

import errno
import subprocess
import sys

import pytest

from lapcraft.io.errors import InputError
from lapcraft.learn.runs.lock import FolderLock

HOLDER = """
import pathlib, sys
from lapcraft.learn.runs.lock import FolderLock
lock = FolderLock(pathlib.Path(sys.argv[1]))
print(flush=True)
sys.stdin.read()
"""


def test_a_killed_holder_frees_the_folder_and_leaves_nothing_in_it(tmp_path):
    command = [sys.executable, "-c", HOLDER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="is in use") as refused:
            FolderLock(tmp_path)
        holder.kill()
    assert refused.value.code == "in_use"
    FolderLock(tmp_path).release()
    assert not list(tmp_path.iterdir())


def test_a_file_system_with_no_locks_does_not_stop_a_training(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("filelock.lock_descriptor", refuse)
    first, second = FolderLock(tmp_path), FolderLock(tmp_path)
    assert first.release.alive and second.release.alive
