"""Moved to `formats`."""

from .formats import Cells, as_text, read_cells, read_text_table

__all__ = ["Cells", "as_text", "read_cells", "read_text_table"]
