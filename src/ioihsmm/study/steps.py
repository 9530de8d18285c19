"""Runs one job of the workflow."""

import sys
from importlib import import_module

from ..errors import InputError
from ..support.files import atomic
from .configuration import inherited_settings
from .notes import noted_warnings
from .study import Study


def main() -> None:
    """Call `MODULE.FUNCTION ARGUMENT…`, as given on the command line, with the study first."""
    step, *arguments = sys.argv[1:]
    module, function = step.split(".")
    study = Study(inherited_settings())
    try:
        with noted_warnings() as study.warnings:
            getattr(import_module(f".{module}", __package__), function)(study, *arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        with atomic(study.paths.mistake) as path:
            path.write_text(str(error), encoding="utf-8")
        sys.exit(2)
    for text in study.warnings:
        print(f"Warning: {text}", file=sys.stderr)
