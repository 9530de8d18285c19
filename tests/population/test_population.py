"""From fits to all tables, with the animals that are easily lost."""

import numpy as np
import pandas as pd
import pytest
from population.handmade import fit, genotypes, said, staged, table_of, tables_of

import ioihsmm
from ioihsmm.analysis.population import Unfitted


@pytest.fixture(scope="module")
def fits():
    return [
        fit(staged(2, 1, 2), subject="m10"),
        fit(staged(1, 0, 3), subject="m9"),
        fit(staged(4, 0, 0), subject="never"),
        fit(staged(1, 4, 1), subject="unsure", converged=False),
    ]


SUBJECTS = genotypes(m10="a", m9="b", never="a", unsure="b", broken="b")


@pytest.fixture(scope="module")
def tables(fits):
    return tables_of(*fits, subjects=SUBJECTS, unfitted=[Unfitted("broken", "no responses", 2, 80)])


def test_every_animal_of_the_input_has_its_row(tables):
    columns = ["subject", "sessions", "trials", "states", "converged"]
    columns += ["stage_1_sessions", "stage_2_sessions", "stage_3_sessions", "final_stage", "reason"]
    assert tables["subjects"][columns].to_csv(index=False, header=False).splitlines() == [
        "broken,2,80,,,,,,,no responses",
        "m9,4,400,2.0,True,1.0,0.0,3.0,3,",
        "m10,5,500,3.0,True,2.0,1.0,2.0,3,",
        "never,4,400,1.0,True,4.0,0.0,0.0,1,",
        "unsure,6,600,3.0,False,1.0,4.0,1.0,3,",
    ]


def test_no_table_is_empty_and_no_number_has_a_twin(tables):
    assert all(map(len, tables.values()))
    columns = {column for table in tables.values() for column in table}
    assert not [c for c in columns if c.endswith(("_pooled", "_posterior", "sem")) or c[0] == "_"]
    for table in tables.values():
        if "p" in table:
            assert (table["p"].isna() == table["reason"].notna()).all()


@pytest.mark.parametrize("name", ["subjects", "timeline", "sessions", "measures"])
def test_animals_that_never_learn_or_converge_stay(tables, name):
    assert {"never", "unsure"} < set(tables[name]["subject"])


def test_an_animal_that_never_learns_is_censored(tables):
    times = tables["measures"].query("censored and measure.str.startswith('sessions')")
    assert times[["subject", "value"]].to_numpy().tolist() == [["never", 4]] * 2
    curve = tables["time_to_stage"].query("stage == 3")
    assert curve["reached"].tolist() == pytest.approx([0, 0, 0.25, 0.25, 0.5, 0.5, 1])
    tests = tables["group_tests"].query("finding == 'stages'")
    assert tests[["animals", "censored"]].to_numpy().tolist() == [[4, 1]] * 2


def test_one_learner_that_outlasts_the_others_is_not_half_of_all():
    early = [fit(staged(2, 0, 0), subject=name) for name in "ab"]
    assert "Half of all" not in said(tables_of(*early, fit(staged(3, 0, 2))))


def test_the_order_of_the_fits_does_not_matter(fits, tables):
    unfitted = [Unfitted("broken", "no responses", 2, 80)]
    for name, table in tables_of(*fits[::-1], subjects=SUBJECTS, unfitted=unfitted).items():
        pd.testing.assert_frame_equal(table, tables[name])


def test_two_fits_of_one_animal_are_refused(fits):
    with pytest.raises(ioihsmm.InputError, match="several of 'm10'"):
        tables_of(fits[0], fits[0])


def test_slower_learning_is_found_from_the_states():
    rng, groups, fits = np.random.default_rng(0), {}, []
    for i, (group, pace) in enumerate([("control", 2), ("mutant", 6)] * 7):
        groups[f"m{i}"] = group
        sessions = staged(1 + rng.poisson(2), rng.poisson(pace), 12)[:11]
        fits.append(fit(sessions, subject=f"m{i}"))
    tables = tables_of(*fits, subjects=genotypes(**groups))
    p = tables["group_tests"].set_index("measure")["p_holm"].fillna(1)
    assert p["sessions_to_stage_3"] < 0.05 < p["sessions_to_stage_2"]
    effect = tables["group_effects"].set_index("measure").loc["sessions_to_stage_3"]
    assert 0 < effect["ci_low"] < 4 < effect["ci_high"]


def test_a_saved_fit_gives_the_same_tables(small_fit, tmp_path, monkeypatch):
    monkeypatch.setattr("ioihsmm.store.description.write_description", lambda *_: None)
    monkeypatch.setattr("ioihsmm.analysis.twins.SWEEPS", 20)
    ioihsmm.Fit(small_fit).save(tmp_path / "a mouse")
    with pytest.warns(ioihsmm.ConvergenceWarning, match="1 simulated animal.* 1 NOT converged"):
        held, saved = (ioihsmm.Population(x) for x in (ioihsmm.Fit(small_fit), tmp_path))
    assert len(held.tables) <= 20 and all(map(len, held.tables.values()))
    for name in held.tables:
        pd.testing.assert_frame_equal(held.tables[name], saved.tables[name])
    assert "The data are simulated." in saved.caption("curves")
    with pytest.raises(ioihsmm.InputError, match=r"curves, .*figure3"):
        saved.plot("figure4")


def test_a_folder_without_fits_is_refused(tmp_path):
    for nothing in (tmp_path, []):
        with pytest.raises(ioihsmm.InputError, match="fit"):
            ioihsmm.Population(nothing)


def test_the_stages_of_ks014_are_the_published_ones(real_data):
    columns = {"session": "session_num", "stimulus": "contrast", "side": "position"}
    data = {"columns": columns | {"choice": "response_choice"}, "full_strength": 100}
    config = {"data": data | {"choice": {"left": -1, "right": 1}}}
    with pytest.warns(ioihsmm.ConvergenceWarning):
        mouse = ioihsmm.fit(real_data / "ibl/KS014_train.csv", config, chains=2, sweeps=600)
    lengths = table_of("subjects", mouse.posterior).filter(regex="^stage_").iloc[0]
    assert lengths.tolist() == pytest.approx([6, 3, 6], abs=1)
