"""The step of each kind of result that follows from the animals' trials. Only workers import it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from ..analysis.choice_tables import has_pmf
from ..analysis.neural import predictor_table, read_signals, signal_tables
from ..analysis.population import Unfitted, analyse_animal, population_tables
from ..data.animal import Animal
from ..errors import InputError
from ..plots.animal import Heading
from ..plots.comparison import plot_ablations, plot_crossval
from ..plots.neural import plot_signals
from ..plots.planning import plot_plan
from ..plots.population import population_figures
from ..plots.predictive import plot_checks, plot_flagged
from ..plots.recovery import plot_recovery
from ..plots.sensitivity import plot_sensitivity
from ..plots.style import save_figure
from ..posterior.posterior import Posterior
from ..posterior.sampling import sample
from ..posterior.summary import summarise
from ..settings import Settings
from ..settings.variants import prior_settings
from ..store.description import Description, write_description
from ..store.fit_files import load_posterior, write_posterior
from ..store.fitting import Fitting
from ..store.kinds import KINDS
from ..store.layout import Layout
from ..store.provenance import provenance
from ..store.saved_fit import verdict_lines
from ..store.scores import KeptFolds
from ..store.trials import read_trials
from ..support.files import read_table, write_json, write_table, write_text
from ..support.progress import Report
from ..support.workers import logger, noted_warnings
from ..validation.ablations import with_ablations
from ..validation.comparison import compare
from ..validation.crossval import crossvalidate
from ..validation.planning import plan_study
from ..validation.predictive import check_predictions
from ..validation.recovery import recover_case, recover_replay
from ..validation.sensitivity import (
    COLUMNS,
    Findings,
    compare_findings,
    compare_group_tests,
    findings_table,
)
from .study import Job, Study

Tables = Mapping[str, pd.DataFrame]


def chain(study: Study, animal: str, number: int) -> None:
    """One chain, up to the first verdict. It leaves a checkpoint, and no result."""
    _fitting(study, animal).start(number, _progress(study, animal, f", chain {number + 1}"))


def fit(job: Job) -> None:
    """Extend an animal's chains together until they converge."""
    progress = _progress(job.study, job.name)
    posterior = _fitting(job.study, job.name).finish(job.cores, progress, logger.info)
    write_posterior(posterior, job.out)
    for line in verdict_lines(posterior.animal.subject, posterior.diagnostics):
        logger.info(line)


def describe(job: Job) -> None:
    """The fit's own tables and figures."""
    write_description(_saved(job.study, job.name), job.out)


def example(job: Job) -> None:
    """Figures 1 and 2, with their numbers."""
    posterior = _saved(job.study, job.study.example)
    shown = Description(posterior)
    beside = "psychometrics" if has_pmf(posterior.animal) else "strategies"
    tables = {
        "figure1": shown.behaviour,
        f"figure1_{beside}": getattr(shown, beside),
        "figure2": shown.excerpt,
    }
    _publish(job, tables, [("figure1", *shown.overview()), ("figure2", *shown.session())])


def population(job: Job) -> None:
    """The population's tables and figures."""
    settings = job.study.settings
    unfitted = [
        Unfitted(member.subject, str(member.reason), member.sessions, member.trials)
        for member in job.study.roster.unfitted
    ]
    fitted = [analyse_animal(posterior, settings) for posterior in _all_saved(job.study)]
    tables = population_tables([*fitted, *unfitted], settings)
    _publish(job, tables, population_figures(tables, settings.analysis))


def checks(job: Job) -> None:
    """An animal's predictive checks."""
    posterior, settings = _saved(job.study, job.name), job.study.settings
    table = check_predictions(posterior, settings)
    write_table(table, job.out / "checks.csv")
    figure, caption = plot_checks(table, Heading.of(posterior))
    save_figure(figure, job.out / "checks", ("png", "pdf") if settings.figures.pdf else ("png",))
    write_text(caption, job.out / "checks.txt")


def predictive(job: Job) -> None:
    """The predictive checks of all animals."""
    study, table = job.study, _gathered(job)
    fits = filter(None, map(study.saved, study.roster.fitted))
    unconverged = [fit.subject for fit in fits if not fit.diagnostics["converged"]]
    level, preset = study.settings.validation.predictive.level, study.settings.model.name
    figure = plot_flagged(table, level, study.roster.simulated, preset, unconverged)
    _publish(job, {"checks": table}, [(job.kind, *figure)])


def score(job: Job) -> None:
    """An animal's rows of `crossval` or `ablations`, or the reason why it has none."""
    study, trials = job.study, _trials(job.study, job.name)
    settings = study.settings if job.kind == "score" else with_ablations(study.settings)
    try:
        rows = crossvalidate(trials, settings, job.cores, KeptFolds(study.archive))
    except InputError as error:
        rows = pd.DataFrame({"subject": [trials.subject], "reason": str(error)})
    _hand_on(job, rows)


def compare_models(job: Job) -> None:
    """The scores of all animals, against our model's."""
    study, rows = job.study, _gathered(job)
    left_out = rows.reindex(columns=["subject", "reason"]).dropna()
    scores = rows.drop(index=left_out.index, columns="reason", errors="ignore")
    if scores.empty:
        raise InputError(
            f"No animal can be cross-validated, so take {job.kind} out of workflow.analyses. "
            + left_out["reason"].iloc[0]
        )
    scores = scores.astype({"fold": int, "trials": int})
    differences = compare(scores)
    plot = plot_crossval if job.kind == "crossval" else plot_ablations
    tables = {"scores": scores, "differences": differences, "left_out": left_out}
    _publish(job, tables, [(job.kind, *plot(differences, study.settings, study.roster.simulated))])


def refit(job: Job) -> None:
    """Fit an animal under the other priors, and compare its findings."""
    study, settings = job.study, job.study.settings
    own, found = Findings.of(_saved(study, job.name), settings), {}
    for name, prior in _priors(settings).items():
        other = Findings.of(_under(prior, study, job.name, job.cores), settings)
        found[name] = compare_findings(own, other, settings.validation.sensitivity)
        held = [row["holds"] for row in found[name] if "holds" in row]
        logger.info(f"{own.subject}: {sum(held)} of {len(held)} findings hold under {name}.")
    _hand_on(job, findings_table(found))


def sensitivity(job: Job) -> None:
    """The findings of all animals and, if they have groups, the tests between those."""
    study, settings, findings = job.study, job.study.settings, _gathered(job).astype(COLUMNS)

    def analysed(fits: Iterator[Posterior]) -> dict[str, pd.DataFrame]:
        slow = ("changes", "introductions", "families")  # and they test no groups
        return population_tables(
            [analyse_animal(f, settings, without=slow) for f in fits], settings
        )

    if settings.analysis.groups.table:
        own, level, tests = analysed(_all_saved(study)), settings.validation.sensitivity.level, {}
        for name, prior in _priors(settings).items():
            other = analysed(_under(prior, study, animal) for animal in study.roster.fitted)
            tests[name] = list(compare_group_tests(own, other, level))
        findings = pd.concat([findings, findings_table(tests)], ignore_index=True).astype(COLUMNS)
    figure = plot_sensitivity(findings, settings.model.name, study.roster.simulated)
    _publish(job, {"findings": findings}, [(job.kind, *figure)])


def recover(job: Job) -> None:
    """Fit a simulated animal blind: a known case, or an animal's fit played again."""
    study = job.study
    if job.kind == "recover_case":
        _hand_on(job, *recover_case(job.name, study.settings, job.cores))
    else:
        _hand_on(job, *recover_replay(_saved(study, job.name), study.settings, job.cores))


def recovery(job: Job) -> None:
    """The recovery of all cases and replays."""
    if not job.study.needs(job.kind):
        raise InputError("validation.recovery: expected some `cases` or `replay`, found neither.")
    scores, segments = _gathered(job, 0), _gathered(job, 1)
    figure = plot_recovery(scores, segments, job.study.settings.model.name)
    _publish(job, {"scores": scores, "segments": segments}, [(job.kind, *figure)])


def power(job: Job) -> None:
    """Fit animals that are simulated on a planned design."""
    _hand_on(job, plan_study(job.study.settings, job.cores))


def planning(job: Job) -> None:
    """The size of change that a planned design could detect."""
    table = _gathered(job)
    _publish(job, {"power": table}, [(job.kind, *plot_plan(table, job.study.settings.model.name))])


def export(job: Job) -> None:
    """Each trial's state probabilities, beside the user's own columns."""
    _hand_on(job, predictor_table(_saved(job.study, job.name), job.study.settings))


def neural(job: Job) -> None:
    """The test of `neural.signals` against the states. Without any, the exports stand alone."""
    settings, roster = job.study.settings, job.study.roster
    if not settings.neural.signals:
        return _publish(job, {}, [])
    signals = read_signals(settings.neural.signals, settings, roster.subjects)
    tables = signal_tables(_all_saved(job.study), signals)
    figure = plot_signals(tables["tests"], tables["effects"], roster.simulated)
    return _publish(job, tables, [(job.kind, *figure)])


def _publish(job: Job, tables: Tables, figures: Iterable[tuple[str, Figure, str]]) -> None:
    """Write a part's tables, its figures with their captions, and the record that lists them."""
    paths, study, drawn = Layout(job.out), job.study, []
    for name, table in tables.items():
        write_table(table, paths.table(job.kind, name))
    for name, figure, caption in figures:
        save_figure(figure, paths.figure(name))
        write_text(caption, paths.figure(name, ".txt"))
        drawn.append(name)
    record = provenance(study.settings, "" if job.kind == "planning" else study.roster.input_hash)
    listed = {"tables": list(tables), "figures": drawn, "warnings": noted_warnings()}
    write_json(record | listed, paths.record(job.kind))


def _hand_on(job: Job, *tables: pd.DataFrame) -> None:
    """Write a table for each of the kind's files."""
    for table, file in zip(tables, KINDS[job.kind].files, strict=True):
        write_table(table, job.out / file)


def _gathered(job: Job, file: int = 0) -> pd.DataFrame:
    """The rows of one of the files of every job that this one needs."""
    paths = (job.study.paths.outputs(*needed)[file] for needed in job.study.needs(job.kind))
    return pd.concat(map(read_table, paths), ignore_index=True)


def _trials(study: Study, animal: str) -> Animal:
    return read_trials(study.paths.trials(animal), study.settings)


def _saved(study: Study, animal: str) -> Posterior:
    return replace(load_posterior(study.paths.fit(animal)), settings=study.settings)


def _all_saved(study: Study) -> Iterator[Posterior]:
    return (_saved(study, animal) for animal in study.roster.fitted)


def _fitting(study: Study, animal: str, settings: Settings | None = None) -> Fitting:
    folder = study.paths.fit(animal)
    return Fitting(_trials(study, animal), settings or study.settings, folder, study.archive)


def _under(prior: Settings, study: Study, animal: str, cores: int = 1) -> Posterior:
    """An animal's fit under another prior. Its chains are archived, so it is sampled once."""
    fitting = _fitting(study, animal, prior)
    samples = sample(fitting.animal, prior, cores=cores, checkpoints=fitting.chains)
    return summarise(fitting.animal, samples, prior)


def _priors(settings: Settings) -> dict[str, Settings]:
    if not (priors := prior_settings(settings)):
        raise InputError(
            "validation.sensitivity: expected a prior other than the study's own, in `standard` or "
            "`priors`, found none."
        )
    return priors


def _progress(study: Study, animal: str, detail: str = "") -> Report:
    label = study.roster.fitted[animal].subject + detail
    return lambda done, planned: logger.debug(f"{label}: {done:,} of {planned:,} sweeps")
