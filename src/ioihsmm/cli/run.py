"""`ioihsmm run`."""

from typing import Annotated

import typer

from .options import Config, Cores, Out
