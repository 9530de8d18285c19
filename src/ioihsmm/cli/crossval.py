"""`ioihsmm crossval`."""

from .options import Config, Cores, Out, Preset, Seed, Table


def crossval(
    table: Table,
    out: Out,
    config: Config = None,
    preset: Preset = None,
    seed: Seed = None,
    cores: Cores = None,
) -> None:
    """Score the prediction of held-out choices against PsyTrack's, and save DIR/scores.csv.

    If it is interrupted, the same command goes on from where it was.
    """
    from ..api.functions import check_animals, chosen_settings
    from ..data.read import read_animals
    from ..results.crossval import crossvalidate_into
    from ..support.cores import usable_cores
    from ..validation.comparison import describe

    settings = chosen_settings(config, preset=preset, chains=None, sweeps=None, seed=seed)
    animals, out = read_animals(table, settings), out.expanduser()
    check_animals(animals, settings)
    print(describe(crossvalidate_into(animals, settings, out, usable_cores(cores))))
    print(f"Saved in {out}")
