"""The settings, and what the rules share."""

import atexit
import os
import shlex
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from snakemake.utils import min_version

from ioihsmm.errors import InputError
from ioihsmm.posterior.folder import DESCRIPTION_FILES, POSTERIOR_FILES, claimed
from ioihsmm.study.configuration import BUNDLE, choose_settings, hand_down, inherited_settings
from ioihsmm.study.resources import memory_mb, minutes
from ioihsmm.study.study import FIT, Study, file_hashes

min_version("9.27")


@contextmanager
def plain_mistakes():
    """End on a user's mistake with its message alone."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


with plain_mistakes():
    if workflow.is_main_process:
        given = workflow.config_settings
        study = Study(choose_settings(given.configfiles, given.config))
        hand_down(study.settings)
        COHORT_KEY = study.cohort_key
        SUBJECTS_TABLE = file_hashes(study.settings.analysis.groups.table)
        SIGNALS_TABLE = file_hashes(study.settings.neural.signals)
        if workflow.output_settings.dryrun:
            study.foresee()
    else:  # on a cluster's node, which only runs the job that it is given
        study = Study(inherited_settings())
        COHORT_KEY = SUBJECTS_TABLE = SIGNALS_TABLE = None

settings, paths, pick = study.settings, study.paths, study.pick
FIT_FOLDER, SCRATCH = paths.fit("{animal}"), paths.scratch("{animal}")
POSTERIOR = FIT_FOLDER / "posterior.nc"
DESCRIPTION = [FIT_FOLDER / name for name in DESCRIPTION_FILES]

# `step` runs in Snakemake's own Python or, with --sdm conda, in environment.yml's. Unlike the
# `script` directive, it allows spaces in that Python's path, and a reinstall reruns nothing.
ENVIRONMENT = "ioihsmm"
python = Path(sys.executable)
os.environ.update(
    PATH=os.pathsep.join([str(python.parent), os.getenv("PATH", os.defpath)]),
    IOIHSMM_STEP=str(BUNDLE / "workflow" / "scripts" / "step.py"),
)
shell.prefix(f'set -euo pipefail; step() ( exec {shlex.quote(python.name)} "$IOIHSMM_STEP" "$@" ); ')


wildcard_constraints:
    animal=r"\w+(?:[.-]\w+)*",
    chain=r"\d+",
    case=r"\w+",
    key=r"[0-9a-f]+",


onstart:
    with plain_mistakes(), ExitStack() as lock:
        lock.enter_context(claimed(paths.root))
        atexit.register(lock.pop_all().close)
    paths.mistake.unlink(missing_ok=True)


def await_cohort():
    """Put off a job until the cohort has been read."""
    if COHORT_KEY and not study.foreseen:
        checkpoints.cohort.get(key=COHORT_KEY)


def after_cohort(path):
    """An input that the cohort's step writes only when it changes, so that no rule may own it."""

    def resolve(wildcards):
        await_cohort()
        if study.will_change(**wildcards):  # a dry run shows what would follow from that
            return str(paths.cohort_stamp(COHORT_KEY))
        return str(path(**wildcards))

    return resolve


def each_animal(patterns):
    """An input of the files `patterns`, for every animal that can be fitted."""

    def resolve(wildcards):
        await_cohort()
        return expand(patterns, animal=study.roster.fitted)

    return resolve


def example_fit(wildcards):
    await_cohort()
    return paths.fit(study.example) / POSTERIOR.name


TRIALS = after_cohort(paths.trials)
ROSTER = after_cohort(lambda: paths.roster)


def needs(sweeps=0, chains=0, trials=None):
    """A job's memory and time, for `sweeps` in all over `chains` that it holds at once.

    Its size is `trials`, or else that of its animal, or of all animals.
    """

    def sizes(wildcards):
        if trials:
            return [trials]
        fitted = study.roster.fitted
        names = [wildcards.animal] if "animal" in wildcards.keys() else fitted
        return [fitted[name].trials for name in names if name in fitted] or [0]

    return {
        "mem_mb": lambda wildcards, attempt: memory_mb(sizes(wildcards), chains, attempt),
        "runtime": lambda wildcards, threads, attempt: minutes(
            sizes(wildcards), sweeps / threads, attempt
        ),
    }
