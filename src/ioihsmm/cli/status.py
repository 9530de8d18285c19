"""`ioihsmm status`."""

import typer

from .options import Config, Cores, Out, Preset, Seed, Table


def status(
    table: Table,
    out: Out,
    config: Config = None,
    preset: Preset = None,
    seed: Seed = None,
    cores: Cores = None,
) -> None:
    """Say which animals are learning, ready, stuck or set back, and save DIR/status.html.

    Only those with new trials are sampled.
    """
    from ..api.status import status
    from ..store.status import FAILED

    found = status(table, config, out=out, preset=preset, seed=seed, cores=cores)
    print(f"{found}\nSaved in {out.expanduser()}: status.csv and status.html")
    if found.table["reason"].str.startswith(FAILED, na=False).any():
        raise typer.Exit(1)
