"""Moved to `layout` and `read`."""

from .layout import session_name
from .read import Source

__all__ = ["Source", "session_name"]
