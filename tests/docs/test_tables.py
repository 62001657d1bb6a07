"""The manual's generated tables are current, and leave nothing out."""

import pytest

from lapcraft.io.schema import Schema
from tests.docs import tables
from tests.docs.pages import PAGES, name_of
from tests.released.surface import command_table

MANUAL = "".join(page.read_text(encoding="utf-8") for page in PAGES)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_tables_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert tables.rewritten(text) == text, "Run: python -m tests.docs.tables"


def test_a_stale_table_is_rewritten_and_the_text_round_it_is_kept():
    stale = "Before.\n\n<!-- flags: studio -->\n| `--gone` | Was a flag. |\n\nAfter.\n"
    fresh = tables.rewritten(stale)
    assert fresh.startswith("Before.\n\n<!-- flags: studio -->\n| Flag | Meaning |\n")
    assert fresh.endswith(" |\n\nAfter.\n")
    assert "--gone" not in fresh
    assert (
        "| `--port P` | The port to listen on. 0 picks a free one. The default is 8765. |" in fresh
    )


def test_every_command_with_options_of_its_own_has_a_table():
    for name, command in command_table():
        options = {each.name for each in command.params if each.param_type_name == "option"}
        assert options == {"as_json"} or f"<!-- flags: {name} -->" in MANUAL, name


def test_every_kind_of_driver_optimiser_and_car_has_a_table():
    kinds = [each for each in tables.schemas().values() if tables.is_one_kind(each)]
    assert len(kinds) >= 12
    assert [each.__name__ for each in kinds if not tables.has_table(each)] == []


class Tyre(Schema):
    pressure_bar: float = 2.0
    """The pressure when cold."""
    wear: float = 0.0


def test_a_key_with_no_docstring_is_refused():
    rows = tables.key_rows(Tyre)
    assert next(rows) == ("`pressure_bar`", "2", "The pressure when cold.")
    with pytest.raises(ValueError, match=r"Tyre\.wear has no docstring"):
        next(rows)
