"""Any ordinary layout of a known cohort gives it, or a question whose first answer does."""

from collections import defaultdict
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from ioihsmm.data.questions import Question
from ioihsmm.data.read import read_animals
from ioihsmm.settings.load import load_settings

ANIMALS = [
    ("m1", "m2", "m10"),
    ("KS014", "ZM_1097", "CSHL_007"),
    ("Ada", "Bo", "Clover"),
    ("R1", "R2", "R3"),
    ("689514", "703548", "705599"),
    ("rat_12", "rat_13", "rat_20"),
]
DATES = ["%Y-%m-%d", "%Y%m%d", "%y%m%d", "%d-%m-%Y", "%d.%m.%y", "%d%m%y", "%m-%d-%Y", "%d%b%Y"]
DATES += ["%Y_%m_%d", "%Y-%m-%d_%H-%M-%S", "%Y%m%d%H%M%S", "%b %d %Y"]
COUNTS = ["day{}", "Session {}", "ses-{:02}", "s{}", "{}"]
FILES = [
    "all",
    "{a}",
    "{a}/trials",
    "{a}/{s}",
    "{a}/{a}_{s}",
    "{a}/{s}/trials",
    "{a}/{s}/{a}_{s}",
    "{a}/training/{s}",
    "cohort1/{a}/{s}",
    "{a}_{s}",
    "{s}_{a}",
    "{s}/{a}",
    "{s}",
]
EXTRAS = {
    "rt": lambda rng, n, day: rng.lognormal(0, 1, n).round(3),
    "start_time": lambda rng, n, day: np.cumsum(rng.uniform(2, 9, n)),
    "block": lambda rng, n, day: 1 + np.arange(n) // 10,
    "weight": lambda rng, n, day: round(rng.uniform(20, 25), 1),
    "experimenter": lambda rng, n, day: rng.choice(["Kim", "Lee"]),
    "saved": lambda rng, n, day: [day + timedelta(seconds=7 * t) for t in range(n)],
}


def pick(rng, options):
    return options[rng.integers(len(options))]


def write_cohort(rng, folder):
    """Each animal's choices, session by session, after writing them in a random layout."""
    animals, place = pick(rng, ANIMALS)[: rng.integers(1, 4)], pick(rng, FILES)
    form = pick(rng, pick(rng, [DATES, DATES, COUNTS]))
    if form == "{}" and animals[0].isdigit():
        form = "day{}"  # between two bare numbers, no order of answers is the likelier
    start = datetime(2023, 1, 1, 9, 30) + timedelta(int(rng.integers(365)))
    days = [start + timedelta(int(n)) for n in np.cumsum(rng.integers(1, 4, rng.integers(3, 5)))]
    keys = {"subject": pick(rng, ["subject", "Mouse", "animal_id"]), "session": "session"}
    keys["session"] = pick(rng, ["session", "Date" if "%" in form else "day"])
    dropped = [role for role, field in (("subject", "{a}"), ("session", "{s}")) if field in place]
    dropped = [role for role in [*dropped, "trial"] if rng.random() < 0.8]
    extras = [name for name in EXTRAS if rng.random() < 0.3]

    truth, files = defaultdict(list), defaultdict(list)
    for animal in animals:
        for number, day in enumerate(days, 1):
            n, session = (
                rng.integers(20, 40),
                day.strftime(form) if "%" in form else form.format(number),
            )
            table = {"subject": animal, "session": session, "trial": np.arange(1, n + 1)}
            table |= {
                "stimulus": rng.choice([-1, -0.5, 0.5, 1], n),
                "choice": rng.choice(["L", "R"], n),
            }
            table |= {name: EXTRAS[name](rng, n, day) for name in extras}
            truth[animal].append(np.where(table["choice"] == "R", 1, -1).tolist())
            files[place.format(a=animal, s=session)].append(pd.DataFrame(table))
    suffix, separator = pick(rng, [(".csv", ","), (".csv", ";"), (".tsv", "\t"), (".parquet", "")])
    for name, parts in files.items():
        table = pd.concat(parts).drop(columns=dropped).rename(columns=keys)
        path = folder / f"{name}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if separator:
            table.to_csv(path, sep=separator, decimal=",."[separator != ";"], index=False)
        else:
            table.to_parquet(path, index=False)
    return truth


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_an_ordinary_layout(seed, tmp_path):
    truth = write_cohort(np.random.default_rng(seed), folder := tmp_path / "data")
    try:
        animals = read_animals(folder, load_settings())
    except Question as question:
        assert question.answers, question
        animals = read_animals(folder, load_settings(question.answers[0]))
    found = {
        animal.subject: [
            each.tolist() for each in np.split(animal.choice, animal.session_starts[1:-1])
        ]
        for animal in animals
    }
    assert sorted(found.values()) == sorted(truth.values())
    assert len(truth) == 1 or found == truth  # a single animal may be named after its folder
