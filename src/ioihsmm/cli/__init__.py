"""The `ioihsmm` command.

Each command is the function of that name in the module of that name. It imports the library inside
its body, so that `--help` is quick, and leaves errors and warnings to `main`.
"""

import atexit
import gc
import os
import signal
import sys
import warnings
from functools import cache
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer

from ..errors import InputError, InputWarning

COMMANDS = ("check", "status", "fit", "crossval", "run", "kept")
_RESUME = "The same command goes on from the last checkpoint."

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"{__name__}.{_name}"), _name))


def _print_version(asked: bool) -> None:
    if asked:
        from .. import __version__

        print(f"ioihsmm {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """How each animal learned its task."""


def main() -> None:
    """Run a command. Exit with 2 for a mistake, 1 for a failing disk, 128 + n for a signal."""
    # Chains have a core each, and idle BLAS threads would only spin.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Searching the libraries' many objects for garbage, as they load and at exit, is slow.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    warnings.simplefilter("always", InputWarning)
    warnings.showwarning = _show_warning
    try:
        app(prog_name="ioihsmm")
    except InputError as error:
        _leave(2, f"Error: {error}")
    except OSError as error:
        _leave(
            1, f"Error: {error}\nWhat was finished is kept. Mend this and run the command again."
        )
    except SystemExit as error:
        if error.code == 130 and _signals:  # typer's answer to KeyboardInterrupt
            _leave(128 + _signals[0], f"Interrupted. {_RESUME}")
        raise


_signals: list[int] = []


def _interrupt(number: int, frame: object) -> NoReturn:
    """Treat a scheduler's SIGTERM like Ctrl-C, so that both unwind and leave no stray files."""
    _signals.append(number)
    raise KeyboardInterrupt


def _show_warning(message: Warning | str, *args: Any, **kwargs: Any) -> None:
    _print_once(f"Warning: {message}")


@cache
def _print_once(line: str) -> None:
    print(line, file=sys.stderr)


def _leave(code: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(code)
