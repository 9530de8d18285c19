"""Steps that take one animal's saved fit further."""

from ..results.folder import FIGURES
from ..support.files import write_table
from .fits import saved_fit
from .parts import write_caption
from .study import Study


def describe(study: Study, animal: str) -> None:
    """The fit's own tables and figures, and its predictive checks."""
    from ..plots.predictive import plot_checks
    from ..plots.style import save_figure
    from ..results.description import write_description
    from ..validation.predictive import check_predictions

    posterior, folder = saved_fit(study, animal), study.paths.checks(animal)
    for stem in (*(study.paths.fit(animal) / name for name in FIGURES), folder / "checks"):
        stem.with_suffix(".pdf").unlink(missing_ok=True)  # `figures.pdf` may be off by now
    write_description(posterior, study.paths.fit(animal))

    checks = check_predictions(posterior, study.settings)
    write_table(checks, folder / "checks.csv")
    figure, caption = plot_checks(checks, posterior.animal.simulated)
    save_figure(figure, folder / "checks", ("png", "pdf")[: 1 + study.settings.figures.pdf])
    write_caption(caption, folder / "checks.txt")


def export(study: Study, animal: str) -> None:
    """Each trial's state probabilities, beside the user's own columns."""
    from ..analysis.neural import predictor_table

    posterior = saved_fit(study, animal)
    for name, filtered in (("states.csv", False), ("states_filtered.csv", True)):
        table = predictor_table(posterior, study.settings, filtered=filtered)
        write_table(table, study.paths.export(animal) / name)
