"""States as predictors of neural signals."""

from .export import predictor_table
from .signals import read_signals
from .tables import signal_tables

__all__ = ["predictor_table", "read_signals", "signal_tables"]
