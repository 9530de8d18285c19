"""Options, go/no-go and omissions: one animal's tables and figures, and a population's."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from oracle.responders import CONFIGS, HOLES, five_choice, go_nogo, omitting
from population.handmade import genotypes, measures_of, said, table_of, tables_of
from results.pages import assert_legible, texts
from scipy.stats import norm

import ioihsmm
from ioihsmm.analysis.methods import methods
from ioihsmm.data.read import read_animals
from ioihsmm.plots.population import population_figure
from ioihsmm.posterior.sampling import sample
from ioihsmm.posterior.stages import easy_accuracy
from ioihsmm.posterior.summary import summarise
from ioihsmm.settings.load import load_settings
from ioihsmm.store.description import Description

ARMS = [f"the $arm^{n}$ of the maze" for n in range(12)]
MAZE = {"options": ARMS, "repeats": False, "columns": {"stimulus": False, "correct": "reward"}}


def maze():
    """It never stays, and only three of the twelve arms pay."""
    arm = np.random.default_rng(0).integers(1, 12, 240).cumsum() % 12
    session = np.repeat([1, 2, 3, 4], 60)
    columns = {"session": session, "choice": np.array(ARMS)[arm], "reward": 1 * (arm < 3)}
    return pd.DataFrame({"subject": "rat", **columns})


def fitted(table, config):
    sampler = {"sampler": {"chains": 1, "sweeps": 60}, "analysis": {"conditions": ["drug"]}}
    settings = load_settings(config | sampler)
    table = table.assign(drug=np.where(table["session"] % 2, "cno", "saline"))
    (animal,) = read_animals(table, settings)
    return summarise(animal, sample(animal, settings), settings)


@cache
def case(task):
    if task == "maze":
        return maze(), fitted(maze(), {"data": MAZE})
    make = {"five_choice": five_choice, "go_nogo": go_nogo, "omitting": omitting}[task]
    table = make("steady", 0, 4, 120)
    return table, fitted(table, CONFIGS[task])


def copies(task, count):
    posterior = case(task)[1]
    named = (replace(posterior.animal, subject=f"m{i}") for i in range(count))
    return [replace(posterior, animal=animal) for animal in named]


@pytest.mark.parametrize("task", ["maze", "go_nogo", "omitting"])
def test_every_figure_is_legible_and_speaks_of_its_own_task(task):
    shown = Description(case(task)[1])
    for figure, caption in (
        shown.overview(),
        shown.session(),
        shown.learning_curve(),
        shown.by_condition(),
    ):
        assert_legible(figure)
        words = " ".join([*texts(figure), caption]).lower()
        assert bool(re.search(r"p\(right\)|rightward|left ones", words)) == (task == "omitting")
        assert task != "omitting" or re.search("omit|no response|respond", words)
        assert task != "go_nogo" or "false alarm" in words
    if task == "maze":
        labels = [label.get_text() for label in shown.session()[0].axes[-1].get_yticklabels()]
        assert labels == [str(n) for n in range(12)]


def test_a_states_observed_rates_are_those_of_the_table():
    def observed(task, measure):
        rows = Description(case(task)[1]).strategies.query("measure == @measure")
        assert rows["p"].to_numpy() == pytest.approx(rows["observed"], abs=0.15)
        return np.average(rows["observed"], weights=rows["responses"])

    holes, tones, sides = (case(task)[0] for task in ("five_choice", "go_nogo", "omitting"))
    arms = maze().groupby("session")["choice"]
    expected = {
        ("five_choice", "p_choice_d"): (holes["choice"] == "d").mean(),
        ("five_choice", "accuracy"): holes["reward"].mean(),
        ("go_nogo", "false_alarm_rate"): (tones.query("tone == 'wait'")["choice"] == "lick").mean(),
        ("omitting", "p_no_response"): sides["choice"].isna().mean(),
        ("maze", "return"): (arms.shift(2) == arms.shift(0))[arms.cumcount() > 1].mean(),
    }
    assert {key: observed(*key) for key in expected} == pytest.approx(expected, abs=1e-5)


def test_where_only_rewards_are_known_performance_is_their_share():
    table, posterior = case("maze")
    late = measures_of(posterior)["value"]["late_performance"]
    assert late == pytest.approx(table.query("session > 1")["reward"].mean())
    rows = Description(posterior).conditions.dropna(subset="session").sort_values("session")
    assert rows["observed"].tolist() == pytest.approx(
        table.groupby("session")["reward"].mean().tolist(), abs=1e-5
    )
    assert rows["p"].isna().all()


def test_late_detection_and_omissions_are_counted_from_the_choices():
    table, posterior = case("go_nogo")
    licks = table.query("session > 1").groupby("tone")["choice"]
    z = licks.agg(lambda own: norm.ppf(((own == "lick").sum() + 0.5) / (len(own) + 1)))
    late = measures_of(posterior)["value"][["late_d_prime", "late_criterion"]]
    assert late.tolist() == pytest.approx([z["lick"] - z["wait"], -z.mean()])
    table, posterior = case("omitting")
    late = measures_of(posterior)["value"]["late_no_response_share"]
    assert late == pytest.approx(table.query("session > 1")["choice"].isna().mean())


@pytest.mark.parametrize("habit", ["guesses", "likes one hole", "always goes"])
def test_an_animal_without_skill_reaches_no_stage_and_no_criterion(habit):
    rng, table = (
        np.random.default_rng(0),
        pd.DataFrame({"subject": "m", "session": np.repeat(range(6), 80)}),
    )
    if habit == "always goes":
        due = rng.choice(["lick", "wait"], 480, p=[0.7, 0.3])
        table = table.assign(tone=due, choice=rng.choice(["lick", "wait"], 480, p=[0.98, 0.02]))
    else:
        odds = [0.8, *[0.05] * 4] if habit == "likes one hole" else None
        table = table.assign(
            lit=rng.choice(HOLES, 480, p=odds), choice=rng.choice(HOLES, 480, p=odds)
        )
    posterior = fitted(table, CONFIGS["go_nogo" if habit == "always goes" else "five_choice"])
    times = measures_of(posterior, criterion={"accuracy": 0.65})["censored"]
    assert times.filter(like="sessions_to").tolist() == [True] * 3


def test_a_liking_for_the_commonest_cue_of_a_session_is_no_skill():
    days = [[hole] * 60 + list(HOLES) * 4 for hole in HOLES]
    table = five_choice("steady", 0, len(HOLES), 80).assign(
        lit=np.ravel(days), choice=np.repeat(HOLES, 80)
    )
    (animal,) = read_animals(table, load_settings(CONFIGS["five_choice"]))
    assert easy_accuracy(animal, animal.correct_side) == pytest.approx([0.2] * 5)


def test_thresholds_stand_against_the_tasks_own_chance():
    table, posterior = case("five_choice")
    accuracy = table.query("stimulus >= 0.5").groupby("session")["reward"].mean()
    assert 0.36 < accuracy[2] < 0.6 and table_of("sessions", posterior)["stage"][1] == 2
    tables = tables_of(posterior, criterion={"accuracy": 0.6})
    assert "1 of 1 met the criterion of 36% correct" in said(tables)
    paragraph = methods(tables, posterior.settings)
    assert "at least 0.36 and 0.652" in paragraph and "conditional logit" in paragraph


@pytest.mark.parametrize(
    ("task", "left_out", "standard"),
    [
        ("maze", ["setbacks", "disengagement", "bias"], ["late_performance"]),
        ("go_nogo", ["bias"], ["late_d_prime", "late_criterion"]),
        ("omitting", [], ["late_performance", "late_no_response_share"]),
    ],
)
def test_a_study_has_its_tasks_analyses_and_the_reason_for_the_rest(task, left_out, standard):
    fits = copies(task, 2)
    tables = tables_of(*fits, subjects=genotypes(m0="a", m1="b"), conditions=["drug"])
    absent = tables["summary"].query("left_out")
    assert absent["topic"].tolist() == left_out and absent["text"].str.contains("because").all()
    assert ("bias_persistence" in tables) == (task == "omitting")
    assert [name for name in tables["group_tests"]["measure"] if "late" in name] == standard
    assert ("rightward_share" in {*tables["condition_tests"]["quantity"]}) == (task == "omitting")
    if task != "omitting":
        assert_legible(population_figure("curves", tables, fits[0].settings.analysis)[0])


def test_animals_in_different_tasks_are_no_population():
    with pytest.raises(ioihsmm.InputError, match="one kind of task"):
        tables_of(case("maze")[1], case("go_nogo")[1])
