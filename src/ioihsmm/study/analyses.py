"""Steps from the fits to findings: the example animal, the population and neural signals."""

from ..results.layout import CONVERGED
from ..settings.load import load_settings
from .fits import saved_fit
from .study import Study


def example(study: Study) -> None:
    """Figures 1 and 2, with their numbers."""
    from ..results.description import Description

    posterior = saved_fit(study, study.example)
    shown = Description(posterior)
    beside = "psychometrics" if posterior.animal.has_stimulus else "strategies"
    tables = {
        "figure1": shown.behaviour,
        f"figure1_{beside}": getattr(shown, beside),
        "figure2": shown.excerpt,
    }
    figures = [("figure1", *shown.overview()), ("figure2", *shown.session())]
    study.publish("figures", tables, figures)


def population(study: Study) -> None:
    """The population's results and, if only some animals have converged, those of these alone."""
    from ..analysis.population import AnimalAnalysis, Unfitted, analyse_animal, population_tables
    from ..analysis.subjects import read_numbers, read_subjects
    from ..plots.population import population_figures

    settings, roster = study.settings, study.roster
    animals: list[AnimalAnalysis | Unfitted] = [
        Unfitted(member.subject, str(member.reason), member.sessions, member.trials)
        for member in roster.unfitted
    ]
    verdicts = set()
    for name in roster.fitted:
        posterior = saved_fit(study, name)
        verdicts.add(posterior.diagnostics["converged"])
        animals.append(analyse_animal(posterior, settings))
    groups = settings.analysis.groups
    members = read_subjects(groups.table, groups, roster.subjects)
    numbers = read_numbers(groups.table, groups, roster.subjects)

    versions = [("population", "", settings)]
    if settings.analysis.include_unconverged and verdicts == {True, False}:
        strict = load_settings(settings, {"analysis": {"include_unconverged": False}})
        versions.insert(0, (CONVERGED, "converged/", strict))
    with study.making("population") as claims:
        for part, prefix, chosen in versions:
            tables = population_tables(animals, chosen, members, numbers)
            figures = population_figures(tables, chosen.analysis)
            named = ((prefix + name, figure, caption) for name, figure, caption in figures)
            study.write_part(claims, part, tables, named)


def neural(study: Study) -> None:
    """The test of `neural.signals` against the states. Without any, the exports stand alone."""
    from ..analysis.neural import read_signals, signal_tables
    from ..plots.neural import plot_signals

    settings, roster = study.settings, study.roster
    if not settings.neural.signals:
        study.publish("neural", {})
        return
    signals = read_signals(settings.neural.signals, settings, roster.subjects)
    tables = signal_tables((saved_fit(study, name) for name in roster.fitted), signals, settings)
    figure = plot_signals(tables["tests"], tables["effects"], roster.simulated)
    study.publish("neural", tables, [("neural", *figure)])
