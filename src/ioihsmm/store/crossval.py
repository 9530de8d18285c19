"""From animals to a folder of held-out scores, losing no work on the way."""

import hashlib
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.animal import Animal
from ..settings import Settings
from ..support.files import read_table, write_json, write_table, write_text
from ..support.progress import show_progress
from ..validation.comparison import compare
from ..validation.crossval import Scorer, check_comparison, crossvalidate, fold_scores
from .folder import claimed, refuse_foreign
from .folds import KeptFolds
from .identity import key
from .provenance import PROVENANCE, provenance, read_provenance, stored_settings
from .shelf import Shelf

_FILES = ("scores.csv", "differences.csv", "crossval.png", "crossval.pdf", "crossval.txt")


def score_animals(
    animals: Sequence[Animal], settings: Settings, out: Path | None, cores: int, progress: bool
) -> pd.DataFrame:
    """`scores.csv`. With `out`, it is saved there with its differences and their figure."""
    for animal in animals:
        check_comparison(animal, settings)
    if out is None:
        return _scores(animals, settings, cores, progress, fold_scores)
    digest = hashlib.sha256(" ".join(animal.digest() for animal in animals).encode()).hexdigest()
    with claimed(out):
        record = read_provenance(out)
        if record is None or record.get("command") != "crossval":
            refuse_foreign((out / name for name in (PROVENANCE, *_FILES)), "the scores")
        elif (scores := _standing(out, record, digest, settings)) is not None:
            return scores
        scores = _scores(animals, settings, cores, progress, KeptFolds(Shelf.beside(out)))
        _save(scores, settings, digest, any(animal.simulated for animal in animals), out)
    return scores


def _scores(
    animals: Sequence[Animal], settings: Settings, cores: int, progress: bool, scorer: Scorer
) -> pd.DataFrame:
    tables = []
    for animal in animals:
        with show_progress(animal.subject, "fits") if progress else nullcontext() as report:
            tables.append(crossvalidate(animal, settings, cores, scorer, report))
    return pd.concat(tables, ignore_index=True)


def _standing(
    out: Path, record: dict[str, Any], digest: str, settings: Settings
) -> pd.DataFrame | None:
    """The scores in `out`, if they are whole and those that are asked for.

    Version 0.1.0 kept no folds from which they could be made again. `digest` does not cover the
    regressors of variants, so those always come from their folds.
    """
    same = key("score_crossval", stored_settings(record)) == key("score_crossval", settings)
    whole = record["input_hash"] == digest and all((out / name).exists() for name in _FILES)
    if same and whole and not settings.validation.crossval.variants:
        with suppress(ValueError, KeyError):
            scores, summed = (read_table(out / name) for name in _FILES[:2])
            if scores["trials"].sum() == summed.dropna(subset="subject")["trials"].sum():
                return scores
    return None


def _save(
    scores: pd.DataFrame, settings: Settings, digest: str, simulated: bool, out: Path
) -> None:
    from ..plots.comparison import plot_crossval  # matplotlib is slow to import
    from ..plots.style import save_figure

    differences = compare(scores)
    figure, caption = plot_crossval(differences, settings, simulated)
    # The record goes last and comes first, so it always describes the files that are there.
    for name in _FILES:
        (out / name).unlink(missing_ok=True)
    write_json({"command": "crossval", **provenance(settings, digest)}, out / PROVENANCE)
    write_table(scores, out / "scores.csv")
    write_table(differences, out / "differences.csv")
    save_figure(figure, out / "crossval")
    write_text(caption, out / "crossval.txt")
