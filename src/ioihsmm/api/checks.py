"""What is checked of the animals before any work. `ioihsmm check` imports it, so it stays light."""

import warnings

from ..analysis.columns import check_columns
from ..data.animal import Animal
from ..data.checks import input_warnings
from ..errors import InputWarning
from ..posterior.excerpt import check_excerpts
from ..settings import Settings


def check_animals(animals: list[Animal], settings: Settings) -> None:
    """Refuse what would fail after sampling, and warn of input that is probably not as meant."""
    check_excerpts(animals, settings)
    check_columns(animals, settings)
    for animal in animals:
        for message in input_warnings(animal, settings):
            warnings.warn(message, InputWarning, stacklevel=3)
