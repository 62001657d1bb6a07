"""What `--help` shows."""

import pytest

from lapcraft.apps.cli.main import run


@pytest.mark.parametrize("group", ["", "track", "car", "recipe"])
def test_a_group_alone_lists_its_commands_with_no_summary_cut_short(group, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    run(group.split())
    _, summaries = "".join(capsys.readouterr()).split("Commands:\n")
    assert len(summaries.splitlines()) >= 2
    assert "..." not in summaries
