"""`ioihsmm fit`."""

from typing import Annotated

import typer

from .options import Config, Cores, Out, Preset, Seed, Table

Chains = Annotated[int | None, typer.Option("--chains", metavar="N", help="Chains per animal.")]
Sweeps = Annotated[
    int | None,
    typer.Option(
        "--sweeps",
        metavar="N",
        help="Sweeps per chain, warm-up included. Default: until the chains have converged.",
    ),
]


def fit(
    table: Table,
    out: Out,
    config: Config = None,
    preset: Preset = None,
    chains: Chains = None,
    sweeps: Sweeps = None,
    seed: Seed = None,
    cores: Cores = None,
) -> None:
    """Find each animal's states, and save tables and figures in DIR/<subject>.

    If it is interrupted, the same command goes on from where it was.
    """
    from ..api.checks import check_animals
    from ..api.fit import Fit
    from ..api.functions import chosen_settings
    from ..data.read import read_animals
    from ..store.fitting import fit_each
    from ..support.cores import usable_cores
    from ..support.files import folder_name

    settings = chosen_settings(config, preset=preset, chains=chains, sweeps=sweeps, seed=seed)
    animals, out = read_animals(table, settings), out.expanduser()
    check_animals(animals, settings)
    unconverged = []
    for result in map(Fit, fit_each(animals, settings, out, cores=usable_cores(cores))):
        print(f"{result}\n  Saved in {out / folder_name(result.subject)}", flush=True)
        if not result.converged:
            unconverged.append(result.subject)
    if len(animals) > 1:
        tally = f"{len(animals) - len(unconverged)} of {len(animals)} animals converged."
        print(f"{tally} NOT converged: {', '.join(unconverged)}." if unconverged else tally)
