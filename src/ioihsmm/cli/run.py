"""`ioihsmm run`."""

import sys
from typing import Annotated

import typer

from ..errors import InputError
from .options import Config, Cores, Out, Preset


def run(
    out: Out,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TABLE] [-- SNAKEMAKE ARGUMENTS]",
            help="A trial table, a folder or a glob. All that follows `--` goes to Snakemake.",
        ),
    ] = None,
    config: Config = None,
    preset: Preset = None,
    cores: Cores = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show Snakemake's output instead of logging it.")
    ] = False,
) -> None:
    """Run the whole study: fits, population results, validation and a report.

    Without a table or a configuration, it runs on a simulated cohort.
    """
    from ..study.launch import launch

    # The parser drops `--`, and with it the difference between a table and a target.
    extra = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    tables = (words or [])[: len(words or []) - len(extra)]
    if len(tables) > 1:
        raise InputError(
            f"Expected one TABLE, found {len(tables)}: {tables[0]}, {tables[1]}… Name their folder "
            "or put the glob in quotes. Snakemake's arguments go after `--`."
        )
    overrides = {
        "data": {"table": tables[0]} if tables else {},
        "model": {"preset": preset} if preset else {},
    }
    raise typer.Exit(launch(out, config, overrides, cores, extra, verbose))
