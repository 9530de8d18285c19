"""Steps that validate the model: predictive checks, cross-validation, recovery and planning."""

from typing import TYPE_CHECKING

from ..errors import InputError
from ..support.files import read_table
from .fits import saved_fit, saved_trials
from .study import Study, Tables, gather

if TYPE_CHECKING:
    from ..validation.recovery import Recovery


def predictive(study: Study) -> None:
    """The predictive checks of all animals."""
    from ..plots.predictive import plot_flagged

    checks = gather(study.paths.checks(animal) / "checks.csv" for animal in study.roster.fitted)
    fits = filter(None, map(study.saved, study.roster.fitted))
    unconverged = [fit.subject for fit in fits if not fit.diagnostics["converged"]]
    level, preset = study.settings.validation.predictive.level, study.settings.model.name
    figure = plot_flagged(checks, level, study.roster.simulated, preset, unconverged)
    study.publish("predictive", {"checks": checks}, [("predictive", *figure)])


def score(study: Study, part: str, animal: str, cores: int) -> None:
    """An animal's rows of `crossval` or `ablations`, or the reason why it has none."""
    import pandas as pd

    from ..store.folds import KeptFolds
    from ..validation.ablations import with_ablations
    from ..validation.crossval import crossvalidate

    trials = saved_trials(study, animal)
    settings = study.settings if part == "crossval" else with_ablations(study.settings)

    def rows() -> Tables:
        try:
            return {part: crossvalidate(trials, settings, cores, KeptFolds(study.shelf))}
        except InputError as error:
            return {part: pd.DataFrame({"subject": [trials.subject], "reason": str(error)})}

    study.hand_on(f"score_{part}", animal, study.paths.rows(animal), rows)


def compare_models(study: Study, part: str) -> None:
    """The scores of all animals, against our model's."""
    from ..plots.comparison import plot_ablations, plot_crossval
    from ..validation.comparison import compare

    rows = gather(study.paths.rows(animal) / f"{part}.csv" for animal in study.roster.fitted)
    left_out = rows.reindex(columns=["subject", "reason"]).dropna()
    scores = rows.drop(index=left_out.index, columns="reason", errors="ignore")
    if scores.empty:
        raise InputError(
            f"No animal can be cross-validated, so take {part} out of workflow.analyses. "
            + left_out["reason"].iloc[0]
        )
    scores = scores.astype({"fold": int, "trials": int})
    differences = compare(scores)
    plot = plot_crossval if part == "crossval" else plot_ablations
    tables = {"scores": scores, "differences": differences, "left_out": left_out}
    study.publish(
        part, tables, [(part, *plot(differences, study.settings, study.roster.simulated))]
    )


def recover_case(study: Study, case: str, cores: int) -> None:
    """Fit one simulated animal blind."""
    from ..validation import recovery

    def rows() -> Tables:
        return _named(recovery.recover_case(case, study.settings, cores))

    study.hand_on("recover_case", case, study.paths.case(case), rows)


def recover_replay(study: Study, animal: str, cores: int) -> None:
    """Play one animal's fit again, and fit that blind."""
    from ..validation import recovery

    def rows() -> Tables:
        return _named(recovery.recover_replay(saved_fit(study, animal), study.settings, cores))

    study.hand_on("recover_replay", animal, study.paths.rows(animal), rows)


def _named(recovered: "Recovery") -> Tables:
    return {f"recovery_{name}": table for name, table in recovered._asdict().items()}


def recovery(study: Study) -> None:
    """The recovery of all cases and replays."""
    from ..plots.recovery import plot_recovery

    options = study.settings.validation.recovery
    folders = [study.paths.case(name) for name in options.names]
    if options.replay:
        folders += map(study.paths.rows, study.roster.fitted)
    if not folders:
        raise InputError("validation.recovery: expected some `cases` or `replay`, found neither.")
    tables = {
        name: gather(folder / f"recovery_{name}.csv" for folder in folders)
        for name in ("scores", "segments")
    }
    figure = plot_recovery(tables["scores"], tables["segments"], study.settings.model.name)
    study.publish("recovery", tables, [("recovery", *figure)])


def planning(study: Study, cores: int) -> None:
    """The power of a planned design."""
    from ..plots.planning import plot_plan
    from ..validation.planning import plan_study

    folder = study.sampled("power", "design", lambda: {"power": plan_study(study.settings, cores)})
    power = read_table(folder / "power.csv")
    figure = plot_plan(power, study.settings.model.name)
    study.publish("planning", {"power": power}, [("planning", *figure)])
