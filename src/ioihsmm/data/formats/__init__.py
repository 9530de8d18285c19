"""Files and DataFrames as named columns of cells, before any of them has a meaning."""

from . import numerals
from .cells import Cells, by_position, read_cells, read_text_table
from .column import Column
from .folder import read_files
from .header import name_key
from .text import as_text

__all__ = [
    "Cells",
    "Column",
    "as_text",
    "by_position",
    "name_key",
    "numerals",
    "read_cells",
    "read_files",
    "read_text_table",
]
