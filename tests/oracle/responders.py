"""Simulated animals with five choices, go/no-go or omissions, that share no code with the product.

Each function gives a table, which `CONFIGS` describes. A `truth` column marks any planted states.
Its `attrs` hold, as bytes, each trial's true `chance` of the lit hole, a lick or an omission.
"""

import numpy as np
import pandas as pd

from .learners import CONTRASTS, _stream, _sway

HOLES = list("abcde")
CONFIGS = {
    "five_choice": {"data": {"options": HOLES, "columns": {"side": "lit"}}},
    "go_nogo": {"data": {"choice": {"go": "lick", "nogo": "wait"}, "columns": {"side": "tone"}}},
    "omitting": {"model": {"omissions": True}},
}
SMOOTH = ("steady", "sway", "tires", "odd_days", "sticky")
"""Kinds of animal without states. Any other kind is `planted`."""


def five_choice(kind, number=0, sessions=12, trials=400):
    """The states guess, follow the light, and like one hole or another."""
    animal = _Animal("five_choice", kind, number, sessions, trials, states=4)
    rng, rows = animal.rng, []
    skill = np.array([0.2, 4, 0.7, 0.7])[animal.state] if animal.planted else 0.3 + 3 * animal.age
    likes = np.stack([animal.swayed() + rng.normal(0, 0.3) for _ in HOLES], axis=-1)
    likes += np.eye(5)[[0, 0, 1, 4]][animal.state] * 3 * (animal.state >= 2)[..., None]
    for session, trial in np.ndindex(animal.shape):
        last = rows[-1][2] if trial else None
        lit, light, at = rng.integers(5), rng.choice([0.25, 0.5, 1]), (session, trial)
        appeal = likes[at] + animal.habit * (np.array(HOLES) == last)
        appeal[lit] += skill[at] * animal.vigour[at] * light**0.2
        hole = rng.choice(5, p=(chances := np.exp(appeal) / np.exp(appeal).sum()))
        rows.append((HOLES[lit], light, HOLES[hole], int(hole == lit), chances[lit]))
    return animal.table(rows, ["lit", "stimulus", "choice", "reward"])


def go_nogo(kind, number=0, sessions=12, trials=400):
    """Two tones in five call for a lick. The states always lick, never do, and tell the tones."""
    animal = _Animal("go_nogo", kind, number, sessions, trials, states=3)
    rng, rows = animal.rng, []
    skill = np.array([0, 0, 2.5])[animal.state] if animal.planted else 0.1 + 2 * animal.age
    urge = np.array([2.5, -2.5, 0])[animal.state] if animal.planted else 1 - animal.age
    urge = urge + animal.swayed() - 2 * (1 - animal.vigour)
    for at in np.ndindex(animal.shape):
        due, licked = rng.random() < 0.4, at[1] > 0 and rows[-1][1] == "lick"
        odds = urge[at] + skill[at] * (2 * due - 1) + animal.habit * (licked - 0.5)
        licks = rng.random() < (chance := 1 / (1 + np.exp(-odds)))
        tone, choice = ("lick" if each else "wait" for each in (due, licks))
        rows.append((tone, choice, int(due and licks), chance))
    return animal.table(rows, ["tone", "choice", "reward"])


def omitting(kind, number=0, sessions=12, trials=400):
    """Left against right. Of the states, the first two differ only in how often they respond."""
    animal = _Animal("omitting", kind, number, sessions, trials, states=3)
    rng, rows = animal.rng, []
    skill = np.array([3, 3, 0])[animal.state] if animal.planted else 0.3 + 2.7 * animal.age
    idle = np.array([-3.5, 0.5, -3.5])[animal.state] if animal.planted else -3 + 0 * skill
    idle = idle + animal.swayed() + 5 * (1 - animal.vigour)
    bias = animal.swayed() + 2 * (animal.state == 2)
    for at in np.ndindex(animal.shape):
        stimulus, idled = rng.choice(CONTRASTS), at[1] > 0 and rows[-1][1] is None
        odds = skill[at] * np.sign(stimulus) * min(4 * abs(stimulus), 1) ** 0.8 + bias[at]
        choice = "right" if rng.random() < 1 / (1 + np.exp(-odds)) else "left"
        if rng.random() < (chance := 1 / (1 + np.exp(-idle[at] - animal.habit * idled))):
            choice = None
        due = "right" if (stimulus or rng.normal()) > 0 else "left"
        rows.append((stimulus, choice, int(choice == due), chance))
    return animal.table(rows, ["stimulus", "choice", "reward"])


TASKS = {"five_choice": five_choice, "go_nogo": go_nogo, "omitting": omitting}


class _Animal:
    """What the three tasks share. Its arrays are (sessions, trials)."""

    def __init__(self, task, kind, number, sessions, trials, states):
        self.name, self.kind, self.planted = f"{task}_{kind}_{number}", kind, kind not in SMOOTH
        self.rng, self.shape = _stream(f"{task}_{kind}", number), (sessions, trials)
        self.age = np.linspace(0, 1, sessions * trials).reshape(self.shape)
        self.vigour = np.ones(self.shape) - 0.7 * (kind == "tires") * np.linspace(0, 1, trials) ** 2
        self.habit = 1.5 if kind == "sticky" else 0.2
        self.state = np.zeros(self.shape, int)
        for session, row in enumerate(self.state if self.planted else ()):
            row[:] = session % states
            for cut in np.cumsum(self.rng.integers(trials // 4, trials * 3 // 4, 3)):
                if cut < trials:
                    row[cut:] = (row[cut] + self.rng.integers(1, states)) % states

    def swayed(self):
        sway = _sway(self.shape, self.rng, sd=0.5) * self.kind.endswith("sway")
        return sway + self.rng.normal(0, 0.4, (self.shape[0], 1)) * (self.kind == "odd_days")

    def table(self, rows, columns):
        session = np.repeat(np.arange(self.shape[0]) + 1, self.shape[1])
        keys = pd.DataFrame({"subject": self.name, "session": session})
        table = keys.join(pd.DataFrame(rows, columns=[*columns, "chance"]))
        table.attrs["chance"] = table.pop("chance").to_numpy().tobytes()
        return table.assign(truth=self.state.ravel()) if self.planted else table
