# The settings, and what the rules share.

import atexit
import os
import shlex
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from snakemake.settings.types import DeploymentMethod
from snakemake.utils import min_version

from ioihsmm.errors import InputError
from ioihsmm.results.folder import DESCRIPTION_FILES, POSTERIOR_FILES, claimed
from ioihsmm.study.configuration import BUNDLE, choose_settings, hand_down, inherited_settings
from ioihsmm.study.resources import memory_mb, minutes
from ioihsmm.study.roster import fingerprint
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

# environment.yml installs the clone that it lies in, so Snakemake cannot build it from a copy:
# --sdm conda activates the one that was made from it, by name.
WITH_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
ENVIRONMENT = "ioihsmm" if WITH_CONDA else str(BUNDLE / "environment.yml")

# Unlike the `script` directive, `step` allows spaces in Python's path, and a reinstall of the
# package reruns nothing.
python = Path(sys.executable)
os.environ.update(
    PATH=os.pathsep.join([str(python.parent), os.getenv("PATH", os.defpath)]),
    IOIHSMM_STEP=str(BUNDLE / "workflow" / "scripts" / "step.py"),
)
shell.prefix(
    f'set -euo pipefail; step() ( exec {shlex.quote(python.name)} "$IOIHSMM_STEP" "$@" ); '
)


wildcard_constraints:
    animal=r"\w+(?:[.-]\w+)*",
    chain=r"\d+",
    step=r"\w+",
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


def cohort_file(wildcards):
    """An animal's trials or, in a rule without one, the roster.

    The cohort's step writes these only when they change, so no rule may own them.
    """
    await_cohort()
    animal = wildcards.get("animal")
    if study.will_change(animal):  # a dry run shows what would follow from that
        return paths.cohort_stamp(COHORT_KEY)
    return paths.trials(animal) if animal else paths.roster


def after_cohort(files):
    """An input that needs no data, but should not be begun while the data may hold a mistake."""

    def resolve(wildcards):
        await_cohort()
        return files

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


def settings_of(*steps):
    """An input that is newer than all that these steps made under other settings."""
    if not workflow.is_main_process:
        return []
    return [paths.settings_stamp(step, fingerprint(DEPENDS[step])[:16]) for step in steps]
