"""Files and DataFrames as named columns of cells."""

from . import numerals
from .cells import Cells, read_cells, read_text_table
from .column import Column
from .header import name_key
from .text import as_text

__all__ = ["Cells", "Column", "as_text", "name_key", "numerals", "read_cells", "read_text_table"]
