"""Delimited text as people and spreadsheets save it. What is ambiguous is refused, not guessed."""

from lapcraft.tracks.delimited.headings import METRES_PER, Heading, Name
from lapcraft.tracks.delimited.layout import read_table
from lapcraft.tracks.delimited.table import Table

__all__ = ["METRES_PER", "Heading", "Name", "Table", "read_table"]
