"""Steps from the fits to findings: the example animal, the population and neural signals."""

from .fits import saved_fit
from .study import Study


def example(study: Study) -> None:
    """Figures 1 and 2, with their numbers."""
    from ..store.description import Description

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
    """The population's tables and figures."""
    from ..analysis.population import Unfitted, analyse_animal, population_tables
    from ..plots.population import population_figures

    settings, roster = study.settings, study.roster
    unfitted = [
        Unfitted(member.subject, str(member.reason), member.sessions, member.trials)
        for member in roster.unfitted
    ]
    fitted = [analyse_animal(saved_fit(study, name), settings) for name in roster.fitted]
    tables = population_tables([*fitted, *unfitted], settings)
    study.publish("population", tables, population_figures(tables, settings.analysis))


def neural(study: Study) -> None:
    """The test of `neural.signals` against the states. Without any, the exports stand alone."""
    from ..analysis.neural import read_signals, signal_tables
    from ..plots.neural import plot_signals

    settings, roster = study.settings, study.roster
    if not settings.neural.signals:
        study.publish("neural", {})
        return
    signals = read_signals(settings.neural.signals, settings, roster.subjects)
    tables = signal_tables((saved_fit(study, name) for name in roster.fitted), signals)
    figure = plot_signals(tables["tests"], tables["effects"], roster.simulated)
    study.publish("neural", tables, [("neural", *figure)])
