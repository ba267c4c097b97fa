"""Bytes in, a table of text out. Content decides how a file is read, never its extension."""

from core.reading.formats import read_table
from core.reading.table import ReadOptions, Table, Vocabulary

__all__ = ["ReadOptions", "Table", "Vocabulary", "read_table"]
