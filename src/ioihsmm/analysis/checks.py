"""What the analyses will ask of the input, checked before anything is sampled."""

from collections.abc import Sequence

from ..data.animal import Animal
from ..errors import InputError
from ..settings import Settings
from ..support.wording import listed
from .columns import check_columns
from .questions import analyses
from .subjects import read_numbers, read_subjects

OF_EVERY_ANIMAL = ("training_sessions", "training_trials", "no_response_share")


def check_analysis(animals: Sequence[Animal], subjects: Sequence[str], settings: Settings) -> None:
    """Refuse settings that name what is not there. `subjects` has the unfitted animals too."""
    limits, groups = settings.analysis, settings.analysis.groups
    check_columns(animals, settings)
    read_subjects(groups.table, groups, subjects)
    numbers = read_numbers(groups.table, groups, subjects)
    known = [
        name.format(regressor=regressor)
        for analysis in analyses().values()
        for name in analysis.measures
        for regressor in dict.fromkeys(name for animal in animals for name in animal.regressors)
    ]
    known += [*OF_EVERY_ANIMAL, *(f"median_{name}" for name in limits.observe)]
    known += [] if numbers is None else numbers["measure"].dropna().tolist()
    of_conditions = tuple(f"{condition}:" for condition in limits.conditions)
    if unknown := [
        m for m in groups.measures if m not in known and not m.startswith(of_conditions)
    ]:
        raise InputError(
            "analysis.groups.measures: expected columns of the table of subjects, or any of "
            f"{listed(dict.fromkeys(known), 60)}; found {listed(unknown)}."
        )
