"""`ioihsmm kept`."""

from pathlib import Path
from typing import Annotated

import typer


def kept(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The --out of `fit`, `crossval` or `run`.")
    ],
    clear: Annotated[
        bool, typer.Option("--clear", help="Delete the earlier fits and their chains.")
    ] = False,
    everything: Annotated[
        bool,
        typer.Option(
            "--all",
            help="With --clear, also the present fits' chains and the saved validation. The "
            "results stay, but longer chains then start anew.",
        ),
    ] = False,
) -> None:
    """List the earlier fits and the chains that are kept beside the results, or clear them."""
    from ..store.kept import clear_kept, describe_kept

    folder = folder.expanduser()
    print(clear_kept(folder, everything) if clear else describe_kept(folder))
