"""Which column, or part of a path, is what: as declared, or by a standard name."""

from .columns import columns_of, find_column, key_layout, require_column, wanted_names
from .table import Table, joined, read_sessions, read_table, session_name

__all__ = [
    "Table",
    "columns_of",
    "find_column",
    "joined",
    "key_layout",
    "read_sessions",
    "read_table",
    "require_column",
    "session_name",
    "wanted_names",
]
