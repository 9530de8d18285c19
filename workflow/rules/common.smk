# The study, and what the rules share.

import atexit
import logging
import os
import re
import sys
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

from snakemake.utils import min_version

from ioihsmm.errors import InputError
from ioihsmm.study import analyses, cohort, fits, validation
from ioihsmm.study.launch import choose_settings
from ioihsmm.study.report import closing_lines, report as write_report
from ioihsmm.study.study import Study
from ioihsmm.support import workers
from ioihsmm.support.files import write_text

min_version("9.27")


@contextmanager
def plain_mistakes():
    """End on a user's mistake with its message alone."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


# Snakemake's records of `params` lie outside the results, and a copy of the folder lacks them. So
# the study says what is outdated, and Snakemake learns it from an input that is always new.
NOW = Path(".snakemake", "now")
WATCHED = workers.logger.hasHandlers()  # by `ioihsmm run`

with plain_mistakes():
    if workflow.is_main_process:
        given = workflow.config_settings
        study = Study(choose_settings(given.configfiles, given.config))
        write_text(str(uuid.uuid4()), NOW)
        reads = study.settings.data.source != "ibl"
        if workflow.output_settings.dryrun and reads and study.outdated("cohort"):
            study.planned = cohort.expected_roster(study)
    else:  # as on a cluster's node, which only runs the job that it is given
        study = Study.running(config.get("workflow", {}).get("results", "results"))

if workflow.remote_exec:  # no job on a node needs a secret, and --verbose logs the environment
    for variable in list(os.environ):
        if re.search("TOKEN|SECRET|PASS|_PWD|_LOGIN|_KEY|CREDENTIAL", variable, re.IGNORECASE):
            del os.environ[variable]

settings, paths = study.settings, study.paths
POSTERIOR = paths.fit("{animal}") / "posterior.nc"
ROWS = paths.rows("{animal}")


wildcard_constraints:
    animal=r"\w+(?:[.-]\w+)*",
    chain=r"\d+",
    case=r"\w+",


onstart:
    with plain_mistakes(), ExitStack() as lock:
        lock.enter_context(study.claimed())
        atexit.register(lock.pop_all().close)
    if not WATCHED:
        workers.logger.addHandler(told := logging.StreamHandler())
        told.setLevel(logging.INFO)
    # Under a limit on the rate of jobs, each finished job leaves Snakemake a timer that wakes it
    # every second, and a large study spends a core on them. The default limit is never reached.
    limit = workflow.scheduler.job_rate_limiter
    if limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    if not WATCHED and not study.outdated("report"):
        print(*closing_lines(study), sep="\n")


def job(log, step, *arguments):
    """Run `step(study, *arguments)` in a worker."""
    try:
        workers.call(log[0], step, study, *arguments)
    except InputError as error:
        write_text(str(error), paths.mistake)
        raise WorkflowError(str(error)) from None
    except workers.JobError as error:
        workers.logger.error(f"Error: {error} See {Path(log[0]).resolve()}")
        raise WorkflowError(str(error)) from None


def if_outdated(kind):
    """An input that makes a job run if its result is not the one that the study asks for."""

    def resolve(wildcards):
        if not workflow.is_main_process:
            return []
        if kind == "cohort" and study.planned:  # or a dry run would list no job beyond it
            return ancient(NOW)
        roster = [] if kind in ("download", "cohort") else [await_cohort()]
        name = wildcards.get("animal") or wildcards.get("case")
        return [NOW if study.outdated(kind.format(**wildcards), name) else ancient(NOW), *roster]

    return resolve


def await_cohort(wildcards=None):
    """An input that puts off a job until the cohort has been read and checked."""
    if workflow.is_main_process and not study.planned:
        checkpoints.cohort.get()
    return ancient(paths.roster)


def each_animal(patterns):
    """An input of the files `patterns`, for every animal that can be fitted."""

    def resolve(wildcards):
        await_cohort()
        return expand(list(map(str, flatten([patterns]))), animal=study.roster.fitted)

    return resolve


def example_fit(wildcards):
    await_cohort()
    return paths.fit(study.example) / POSTERIOR.name
