"""Habits that the default model lacks, laid over a table of `oracle.learners`."""

import numpy as np


def copies_earlier_choices(table, rng, share=0.2):
    """On some trials the animal does what it did two trials ago."""
    choice = table["choice"].to_numpy(copy=True)
    for trial in 2 + np.flatnonzero(rng.random(len(table) - 2) < share):
        choice[trial] = choice[trial - 2]
    return _with_choices(table, choice)


def errs_on_easy_trials(table, rng, share=0.4):
    """On some trials with the strongest stimuli it guesses, as if they startled it."""
    guesses = (table["stimulus"].abs() == 1) & (rng.random(len(table)) < share)
    guess = rng.choice(["left", "right"], len(table))
    return _with_choices(table, np.where(guesses, guess, table["choice"]))


def _with_choices(table, choice):
    return table.assign(choice=choice, reward=table["reward"] ^ (table["choice"] != choice))
