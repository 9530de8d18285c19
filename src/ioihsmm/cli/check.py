"""`ioihsmm check`."""

from .options import Config, Table


def check(table: Table, config: Config = None) -> None:
    """Show what was understood of a table, and warn of likely mistakes. Fits nothing."""
    from ..api.functions import check_animals
    from ..data.read import refuse_unfittable, split_table
    from ..data.report import describe_table
    from ..data.table import read_rows
    from ..settings.load import load_settings

    settings = load_settings(config)
    rows = read_rows(table, settings)
    animals, unfittable = split_table(rows, settings)
    if animals:
        print(describe_table(rows, animals), flush=True)
        check_animals(animals, settings)
    refuse_unfittable(unfittable, others=bool(animals))
