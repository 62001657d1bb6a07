"""Delimited text as people and spreadsheets save it. What is ambiguous is refused, not guessed."""

from lapcraft.io.tables.headings import METRES_PER, Heading, Name
from lapcraft.io.tables.layout import read_table
from lapcraft.io.tables.table import Table

__all__ = ["METRES_PER", "Heading", "Name", "Table", "read_table"]
