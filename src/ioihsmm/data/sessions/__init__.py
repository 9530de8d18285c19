"""The order of an animal's sessions, and of the trials in each."""

from .arrange import arrange, day_of
from .order import session_order

__all__ = ["arrange", "day_of", "session_order"]
