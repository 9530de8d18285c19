# The study, and what the rules share.

import atexit
import logging
import os
import re
import sys
import uuid
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path

from snakemake.utils import min_version

from ioihsmm.errors import InputError
from ioihsmm.store.kinds import KINDS, Cost
from ioihsmm.study.display import closing_lines
from ioihsmm.study.launch import choose_settings, is_never_reached
from ioihsmm.study.reading import expected_roster
from ioihsmm.study.slurm import watch_reports
from ioihsmm.study.study import JOBS, Study
from ioihsmm.support import workers
from ioihsmm.support.files import write_text

min_version("9.27")


@contextmanager
def plain_mistakes():
    """End on a user's mistake with its message alone."""
    try:
        yield
    except InputError as error:
        workers.logger.error(f"Error: {error}")
        sys.exit(2)


# Snakemake's records lie outside the results, and a copy of the folder lacks them and its dates. So
# the study says what is current, and Snakemake learns it from an input that is always new.
NOW = Path(".snakemake", "now")
LAUNCHED = "ioihsmm" in workflow.output_settings.log_handler_settings  # by `ioihsmm run`
planned = None  # in a dry run, the roster that the cohort's job would write

with plain_mistakes():
    if workflow.is_main_process:
        given = workflow.config_settings
        study = Study(choose_settings(given.configfiles, given.config))
        write_text(str(uuid.uuid4()), NOW)
        reads = study.settings.data.source != "ibl"
        if workflow.output_settings.dryrun and reads and not study.is_current("cohort"):
            planned = expected_roster(study)
    else:  # as on a cluster's node, which only runs the job that it is given
        study = Study.running(config.get("workflow", {}).get("results", "results"))

if workflow.remote_exec:  # no job on a node needs a secret, and --verbose logs the environment
    for variable in list(os.environ):
        if re.search("TOKEN|SECRET|PASS|_PWD|_LOGIN|_KEY|CREDENTIAL", variable, re.IGNORECASE):
            del os.environ[variable]

settings, paths = study.settings, study.paths


wildcard_constraints:
    animal=r"\w+(?:[.-]\w+)*",
    chain=r"\d+",
    case=r"\w+",


onstart:
    with plain_mistakes(), ExitStack() as lock:
        lock.enter_context(study.locked())
        if hasattr(workflow.executor_settings, "status_command"):  # which is SLURM's
            watch_reports(workflow.executor_settings)
        atexit.register(lock.pop_all().close)
    if LAUNCHED:
        workers.logger.handle(
            logging.makeLogRecord({"levelno": logging.INFO, "event": "onstart"})
        )
    else:
        workers.logger.addHandler(told := logging.StreamHandler())
        told.setLevel(logging.INFO)
        # The launcher lifts this limit as a setting, but no option of `snakemake` can.
        if is_never_reached(workflow.scheduler.job_rate_limiter):
            workflow.scheduler.job_rate_limiter = None


onsuccess:
    if not LAUNCHED and study.again().is_current("report"):
        print(*closing_lines(study.again()), sep="\n")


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


@lru_cache(maxsize=1)
def study_as_of(version):
    return study.again(planned)


def present():
    """The study as the run found it or, once the cohort's job has run, as that left it."""
    return study_as_of(paths.roster.exists() and paths.roster.stat().st_ctime_ns)


def unless_current(kind, name=""):
    """The results that a job reads, and `NOW`. They make it run unless its own is current."""
    if not workflow.is_main_process:
        return []
    paths_read = [NOW, *(paths.outputs(*job)[0] for job in present().needs(kind, name))]
    return list(map(ancient, paths_read)) if present().is_current(kind, name) else paths_read


def await_cohort(wildcards=None):
    """An input that puts off a job until the cohort has been read and checked."""
    if workflow.is_main_process and not planned:
        checkpoints.cohort.get()
    return ancient(paths.roster)


def name_in(wildcards):
    return wildcards.get("animal") or wildcards.get("case") or ""


def inputs_of(kind):
    return lambda wildcards: [await_cohort(), *unless_current(kind, name_in(wildcards))]


def all_of(*kinds):
    def resolve(wildcards):
        await_cohort()
        return [paths.outputs(kind, name)[0] for kind in kinds for name in present().names(kind)]

    return resolve
