"""Runs one job of the workflow."""

import sys
from importlib import import_module

from ..errors import InputError
from .configuration import inherited_settings
from .study import Study


def main() -> None:
    """Call `MODULE.FUNCTION ARGUMENT…`, as given on the command line, with the study first."""
    step, *arguments = sys.argv[1:]
    module, function = step.split(".")
    study = Study(inherited_settings())
    try:
        getattr(import_module(f".{module}", __package__), function)(study, *arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        study.paths.mistake.write_text(str(error), encoding="utf-8")
        sys.exit(2)
