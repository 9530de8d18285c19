"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Table = Annotated[
    str,
    typer.Argument(
        metavar="TABLE", help="A trial table (CSV, TSV, Parquet or xlsx), or a folder or glob."
    ),
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder of the results.")]
Config = Annotated[
    Path | None, typer.Option("--config", metavar="F", help="A YAML file of settings.")
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", help="Fixes every random number.")]
Cores = Annotated[
    int | None,
    typer.Option("--cores", metavar="N", min=1, help="Cores to use. Default: all available."),
]
Preset = Annotated[
    str | None,
    typer.Option(
        "--preset",
        metavar="NAME",
        help="The model: `flexible` (the default), or `paper`, as it was published.",
    ),
]
