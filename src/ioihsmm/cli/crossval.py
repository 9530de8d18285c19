"""`ioihsmm crossval`."""

from typing import Annotated

import typer

from .options import Config, Cores, Out, Preset, Seed, Table

Models = Annotated[
    str | None,
    typer.Option(
        "--models",
        metavar="A,B",
        help="Any of ioihsmm, psytrack, session_glm, static_glm, glm_hmm and dynamic_glm_hmm. "
        "Default: all that the task allows.",
    ),
]


def crossval(
    table: Table,
    out: Out,
    config: Config = None,
    models: Models = None,
    preset: Preset = None,
    seed: Seed = None,
    cores: Cores = None,
) -> None:
    """Score the prediction of held-out choices against other models', and save DIR/scores.csv.

    If it is interrupted, the same command goes on from where it was.
    """
    from ..api.comparison import crossvalidate

    print(
        crossvalidate(table, config, models=models, out=out, preset=preset, seed=seed, cores=cores)
    )
    print(f"Saved in {out.expanduser()}")
