"""Steps that validate the model: predictive checks, cross-validation, recovery and planning.

Each imports its own analysis, since most are jobs of seconds.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..errors import InputError
from ..results.trials import read_trials
from ..support.files import write_table
from .fits import saved_fit
from .parts import gather, publish
from .study import Study

if TYPE_CHECKING:
    from ..validation.recovery import Recovery


def predictive(study: Study) -> None:
    """The predictive checks of all animals."""
    from ..plots.predictive import plot_flagged

    checks = gather(study.paths.checks(animal) / "checks.csv" for animal in study.roster.fitted)
    figure = plot_flagged(checks, study.roster.simulated)
    publish(study, "predictive", {"checks": checks}, [("predictive", *figure)])


def score(study: Study, part: str, animal: str, cores: str) -> None:
    """An animal's rows of `crossval` or `ablations`, or the reason why it has none."""
    from ..validation.ablations import with_ablations
    from ..validation.crossval import crossvalidate

    trials = read_trials(study.paths.trials(animal), study.settings)
    try:
        settings = study.settings if part == "crossval" else with_ablations(study.settings)
        rows = crossvalidate(trials, settings, int(cores))
    except InputError as error:
        rows = pd.DataFrame({"subject": [trials.subject], "reason": str(error)})
    write_table(rows, study.paths.scratch(animal) / f"{part}.csv")


def compare_models(study: Study, part: str) -> None:
    """The scores of all animals, against PsyTrack's or the full model's."""
    from ..plots.comparison import plot_ablations, plot_crossval
    from ..validation.comparison import compare

    rows = gather(study.paths.scratch(animal) / f"{part}.csv" for animal in study.roster.fitted)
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
    publish(study, part, tables, [(part, *plot(differences, study.roster.simulated))])


def recover_case(study: Study, case: str, cores: str) -> None:
    """Fit one simulated animal blind."""
    from ..validation import recovery

    _keep(recovery.recover_case(case, study.settings, int(cores)), study.paths.case(case))


def recover_replay(study: Study, animal: str, cores: str) -> None:
    """Play one animal's fit again, and fit that blind."""
    from ..validation import recovery

    recovered = recovery.recover_replay(saved_fit(study, animal), study.settings, int(cores))
    _keep(recovered, study.paths.scratch(animal))


def _keep(recovered: "Recovery", folder: Path) -> None:
    for name, table in recovered._asdict().items():
        write_table(table, folder / f"recovery_{name}.csv")


def recovery(study: Study) -> None:
    """The recovery of all cases and replays."""
    from ..plots.recovery import plot_recovery

    options = study.settings.validation.recovery
    folders = [study.paths.case(name) for name in options.names]
    if options.replay:
        folders += map(study.paths.scratch, study.roster.fitted)
    if not folders:
        raise InputError("validation.recovery: expected some `cases` or `replay`, found neither.")
    tables = {
        name: gather(folder / f"recovery_{name}.csv" for folder in folders)
        for name in ("scores", "segments")
    }
    publish(study, "recovery", tables, [("recovery", *plot_recovery(**tables))])


def planning(study: Study, cores: str) -> None:
    """The power of a planned design."""
    from ..plots.planning import plot_plan
    from ..validation.planning import plan_study

    power = plan_study(study.settings, int(cores))
    publish(study, "planning", {"power": power}, [("planning", *plot_plan(power))])
