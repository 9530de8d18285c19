"""From animals to their status, sampling only those whose trials or model have changed."""

import hashlib
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path

import numpy as np
from natsort import natsorted

from ..analysis.status import AnimalStatus, no_status, status_of, status_table, without_status
from ..data.animal import Animal
from ..data.read import Reading
from ..plots.status import status_page
from ..posterior.standing import Standing, sample_standing
from ..settings import Settings
from ..support import workers
from ..support.files import folder_name, write_table, write_text
from ..support.progress import show_progress
from .folder import HIDDEN, locked, staging
from .kinds import KINDS, key
from .result import Result

FAILED = "its sampling failed"
"""The start of such an animal's `reason`."""
(_DRAWS,) = KINDS["standing"].files


def find_statuses(
    reading: Reading, settings: Settings, out: Path | None, cores: int, progress: bool
) -> list[AnimalStatus]:
    """Every animal's. With `out`, the table and the page are saved there, and so are the draws."""
    if out is None:
        return _statuses(reading, settings, None, cores, progress)
    with locked(out), staging(out / HIDDEN) as staged:
        result = Result.at(out, "status")
        result.check(KINDS["status"].files)
        statuses = _statuses(reading, settings, out, cores, progress)
        simulated = any(animal.simulated for animal in reading.animals)
        write_table(status_table(statuses), staged / "status.csv")
        write_text(status_page(statuses, settings, simulated), staged / "status.html")
        result.install(staged, None)
    return statuses


def _statuses(
    reading: Reading, settings: Settings, out: Path | None, cores: int, progress: bool
) -> list[AnimalStatus]:
    statuses = [
        AnimalStatus({"subject": each.subject, "sessions": each.sessions, "reason": each.reason})
        for each in reading.unfittable
    ]
    new = []
    for animal in reading.animals:
        if reason := no_status(animal, settings):
            statuses.append(without_status(animal, reason))
        elif out and (standing := _load(animal, settings, out)):
            statuses.append(status_of(animal, standing, settings))
        else:
            new.append(animal)
    shown = show_progress("Status", "animals") if progress and new else nullcontext()
    with shown as report, closing(_sampled(new, settings, cores)) as sampled:
        if report:
            report(0, len(new))
        for done, (animal, found) in enumerate(sampled, 1):
            if isinstance(found, str):
                statuses.append(without_status(animal, f"{FAILED}: {found}"))
            else:
                if out:
                    _save(found, animal, settings, out)
                statuses.append(status_of(animal, found, settings))
            if report:
                report(done, len(new))
    return natsorted(statuses, key=lambda status: status.row["subject"])


def _sampled(
    animals: Sequence[Animal], settings: Settings, cores: int
) -> Generator[tuple[Animal, Standing | str], None, None]:
    """Each as it is finished. Side by side, they take processes, as reading draws holds the GIL."""
    if min(cores, len(animals)) <= 1:
        yield from ((animal, _attempt(animal, settings, cores)) for animal in animals)
        return

    def apart(animal: Animal) -> Standing | str:
        try:
            return workers.call(None, _attempt, animal, settings, max(1, cores // len(animals)))
        except workers.JobError as error:
            return str(error)

    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(cores))
        stack.callback(workers.interrupt)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        longest_first = sorted(animals, key=lambda animal: -len(animal.trials))
        futures = {pool.submit(apart, animal): animal for animal in longest_first}
        yield from ((futures[future], future.result()) for future in as_completed(futures))


def _attempt(animal: Animal, settings: Settings, cores: int) -> Standing | str:
    """Or what went wrong, which must cost no other animal its row."""
    try:
        return sample_standing(animal, settings, cores)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _kept(animal: Animal, settings: Settings, out: Path) -> tuple[Result, str]:
    """An animal's saved draws, and the key under which they would be current."""
    scoring = np.column_stack([animal.trials["stimulus"], animal.correct_side]).tobytes()
    inputs = key("posterior", settings, animal.digest()), key("chains", settings), repr(animal.task)
    wanted = key("standing", settings, *inputs, hashlib.sha256(scoring).hexdigest())
    folder = out / HIDDEN / KINDS["standing"].folder.format(folder_name(animal.subject))
    return Result.at(folder, "standing"), wanted


def _load(animal: Animal, settings: Settings, out: Path) -> Standing | None:
    result, wanted = _kept(animal, settings, out)
    if not result.is_current(wanted):
        return None
    with np.load(result.folder / _DRAWS) as saved:
        return Standing(**{name: array[()] for name, array in saved.items()})


def _save(standing: Standing, animal: Animal, settings: Settings, out: Path) -> None:
    result, wanted = _kept(animal, settings, out)
    (result.folder / _DRAWS).unlink(missing_ok=True)  # even if damaged, it is no work of a user's
    with staging(out / HIDDEN) as staged:
        np.savez(staged / _DRAWS, **standing._asdict())
        result.install(staged, wanted)
