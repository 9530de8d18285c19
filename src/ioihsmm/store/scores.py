"""From animals to a folder of held-out scores, with no fold computed twice."""

import hashlib
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..settings import Settings
from ..support.files import UNREADABLE, atomic, read_table, write_json, write_table, write_text
from ..support.progress import show_progress
from ..validation.comparison import compare
from ..validation.crossval import (
    Entrant,
    Scored,
    Scorer,
    check_comparison,
    crossvalidate,
    fold_scores,
)
from .archive import Archive
from .folder import HIDDEN, locked, staging
from .kinds import KINDS, key
from .older_formats import scores_key
from .provenance import PROVENANCE, provenance
from .result import Result
from .trials import table_hash


@dataclass(frozen=True)
class KeptFolds:
    """Stands in for `fold_scores`, and keeps what that gives in an archive."""

    archive: Archive

    def __call__(self, entrant: Entrant, held_out: NDArray[np.bool_]) -> Scored:
        model, animal, settings = entrant
        fold = hashlib.sha256(held_out.tobytes()).hexdigest()
        name = key(f"fold_{model}", settings, animal.digest(), fold)
        path = self.archive.cache / "folds" / model / f"{name}.npz"  # whose checksum shows damage
        with suppress(*UNREADABLE), path.open("rb") as file, np.load(file) as saved:
            return Scored(*saved["scores"])
        scores = fold_scores(entrant, held_out)
        with atomic(path) as temporary:
            np.savez(temporary, scores=scores)
        return scores


def score_animals(
    animals: Sequence[Animal], settings: Settings, out: Path | None, cores: int, progress: bool
) -> pd.DataFrame:
    """`scores.csv`. With `out`, it is saved there with its differences and their figure."""

    def score(scorer: Scorer) -> pd.DataFrame:
        tables = []
        for animal in animals:
            with show_progress(animal.subject, "fits") if progress else nullcontext() as report:
                tables.append(crossvalidate(animal, settings, cores, scorer, report))
        return pd.concat(tables, ignore_index=True)

    for animal in animals:
        check_comparison(animal, settings)
    if out is None:
        return score(fold_scores)
    from ..plots.comparison import plot_crossval  # matplotlib is slow to import
    from ..plots.style import save_figure

    digest = hashlib.sha256(" ".join(animal.digest() for animal in animals).encode()).hexdigest()
    # Variants may take their regressors from any column.
    tables = list(map(table_hash, animals)) if settings.validation.crossval.variants else []
    wanted, files = key("score", settings, digest, tables), KINDS["scores"].files
    with locked(out), staging(out / HIDDEN) as staged:
        result = Result.at(out, "scores")
        result.check(files)
        result.key = result.key if result.entry.exists() else scores_key(out)
        if result.is_current(wanted):
            scores = read_table(out / "scores.csv")
        else:
            scores = score(KeptFolds(Archive(out / HIDDEN)))
        differences = compare(scores)
        figure, caption = plot_crossval(differences, settings, any(a.simulated for a in animals))
        write_table(scores, staged / "scores.csv")
        write_table(differences, staged / "differences.csv")
        save_figure(figure, staged / "crossval")
        write_text(caption, staged / "crossval.txt")
        record = {"command": "crossval", **provenance(settings, digest)}
        write_json(record, staged / PROVENANCE)
        result.install(staged, wanted)
    return scores
