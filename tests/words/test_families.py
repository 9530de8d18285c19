from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracle import responders
from population.handmade import fit, said, tables_of
from results.made import posterior, runs
from words import cohorts

from ioihsmm.analysis.clusters import clusters
from ioihsmm.analysis.questions import analyses
from ioihsmm.plots.population import population_figure
from ioihsmm.settings.analysis import AnalysisSettings

OTHERS = set(analyses()) - {"families", "states"}


def test_planted_families_are_recovered_with_their_shares_by_group():
    fits, truths = cohorts.posteriors("three", 10, 0)
    groups = pd.DataFrame({"subject": [f"m{n}" for n in range(10)], "line": ["a", "b"] * 5})
    tables = tables_of(*fits, subjects=groups, without=OTHERS)
    states = tables["families"].assign(truth=truths).dropna(subset="family")
    assert len(states) >= 27 and (states["family"] == states["truth"] + 1).all()
    assert (states["stability"] > 0.9).all() and "fall into 3 families" in said(tables)

    # Each animal has one session of each, in turn.
    last = tables["family_shares"].query("position == 1 and group == 'b'")
    members = states.merge(groups).query("line == 'b' and truth == 2")
    assert last["mean"].tolist() == [0, 0, len(members) / 5]


@pytest.mark.parametrize("kind", ["biases", "arc", "blob"])
def test_a_cohort_without_families_is_given_none(kind):
    tables = tables_of(*cohorts.posteriors(kind, 10, 0)[0], without=OTHERS)
    assert tables["families"]["family"].isna().all() and "family_shares" not in tables
    assert "form a continuum" in said(tables)


def test_states_that_are_hardly_known_are_not_called_a_continuum():
    draws = [[[("a", 100, np.array([0, 0, 0, bias]))]] for bias in (-1, 1)]
    text = said(tables_of(*(fit(*draws, subject=f"m{n}") for n in range(5)), without=OTHERS))
    assert "too uncertain to tell" in text and "continuum" not in text


def test_one_animals_states_are_no_family():
    points = np.random.default_rng(0).normal(0, 0.01, (30, 2)) + (np.arange(30) < 10)[:, None]
    assert clusters(points, np.arange(30)).max() == 1
    assert clusters(points, np.arange(30).clip(9)).max() == 0


def test_states_compare_by_their_choices_and_not_by_their_weights():
    """Adding to all options' biases changes nothing, and nor does a cue beneath a strong liking."""
    frame, fits = responders.five_choice("steady", 0, 2, 60), []
    for n in range(6):
        liking = [n / 3, 0, 0, 0, n + 12, n, n, n, n]
        weights = {0: liking, 1: [3, 0, 0, 0, *[-n] * 5]}
        made = posterior(
            frame, [[(runs((0, 60), (1, 60)), weights)] * 2], **responders.CONFIGS["five_choice"]
        )
        fits.append(replace(made, animal=replace(made.animal, subject=f"m{n}")))
    tables = tables_of(*fits, without=OTHERS)
    assert tables["families"]["family"].tolist() == [1, 2] * 6
    assert (tables["families"]["p_choice_a"][::2] > 0.99).all()
    figure, _ = population_figure("families", tables, AnalysisSettings())
    assert [label.get_text() for label in figure.axes[1].get_xticklabels()][:5] == list("abcde")

    few = tables_of(*fits[:4], without=OTHERS)
    assert "families" not in few and "from 5 animals" in said(few)
