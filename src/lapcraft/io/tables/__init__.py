"""Delimited text as people and spreadsheets save it. What is ambiguous is refused, not guessed.

A file's `text` is split into `cells`, its `layout` says where the header and the rows are, and
`formats` says how each column spells its numbers. `read_table` keeps the cells, so that a track's
reader can choose among them. `read_matrix` keeps only the numbers, for a log of millions of rows.
"""

from lapcraft.io.tables.headings import METRES_PER, Heading, Name
from lapcraft.io.tables.matrix import Matrix, read_matrix
from lapcraft.io.tables.table import Table, read_table

__all__ = ["METRES_PER", "Heading", "Matrix", "Name", "Table", "read_matrix", "read_table"]
