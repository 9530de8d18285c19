"""States as predictors of neural signals."""

from .predictors import predictor_table
from .signals import read_signals
from .surrogates import surrogate_states
from .tables import signal_tables

__all__ = ["predictor_table", "read_signals", "signal_tables", "surrogate_states"]
