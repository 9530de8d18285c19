"""What the analyses will ask of the input, checked before anything is sampled."""

from collections.abc import Sequence

from ..data.animal import Animal
from ..errors import InputError
from ..settings import Settings
from ..support.wording import listed
from .columns import check_columns
from .measures import FROM_CHOICES, MEASURES
from .subjects import read_numbers, read_subjects


def check_analysis(animals: Sequence[Animal], subjects: Sequence[str], settings: Settings) -> None:
    """Refuse settings that name what is not there. `subjects` has the unfitted animals too."""
    limits, groups = settings.analysis, settings.analysis.groups
    check_columns(animals, settings)
    read_subjects(groups.table, groups, subjects)
    numbers = read_numbers(groups.table, groups, subjects)
    known = [*MEASURES, *FROM_CHOICES, "late_bias", *(f"median_{name}" for name in limits.observe)]
    known += [f"late_weight_{name}" for animal in animals for name in animal.regressors]
    known += [] if numbers is None else numbers["measure"].dropna().tolist()
    of_conditions = tuple(f"{condition}:" for condition in limits.conditions)
    check_measures([m for m in groups.measures if not m.startswith(of_conditions)], known)


def check_measures(asked: Sequence[str], known: Sequence[str]) -> None:
    """Refuse `analysis.groups.measures` that are not among the `known`."""
    if unknown := [name for name in asked if name not in known]:
        raise InputError(
            "analysis.groups.measures: expected columns of the table of subjects, or any of "
            f"{listed(dict.fromkeys(known), 60)}; found {listed(unknown)}."
        )
