"""Learning curves: do their intervals cover the truth, and do they follow real mice?

`coverage` fits simulated mice. `mice` sets the curves of IBL's mice beside a logistic regression
per session. To measure noise, each is fitted to the responses of the even trials and of the odd
ones: the root mean square of the difference, over the root of 2, is the error of either.
Sessions with only strong stimuli are apart, since they cannot tell a slope from a bias.
`verdicts` judges independent draws, with and without a chain that disagrees.
"""

import argparse

import numpy as np
import pandas as pd
from animals import cohort
from threadpoolctl import threadpool_limits

from ioihsmm.analysis.intervals import summaries
from ioihsmm.data.read import read_animals
from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.model.response import Responses
from ioihsmm.model.simulate import STANDARD
from ioihsmm.posterior.findings import judge
from ioihsmm.posterior.psychometrics import Psychometrics
from ioihsmm.posterior.sampling import sample
from ioihsmm.posterior.usage import Usage
from ioihsmm.settings.load import load_settings
from ioihsmm.validation.rivals.glm import Alternatives, map_weights

MICE = ("KS014", "CSHL_007", "DY_002", "KS024", "NYU-06", "ZM_1743")


def curves(animal, settings, held_out=None):
    draws = sample(animal if held_out is None else animal.holding_out(held_out), settings).pooled
    return summaries(Usage(animal, draws, settings).curves)


def quantities(animal, weights, settings):
    """Those of a curve, from `weights` (rows, regressors)."""
    measures = Psychometrics(animal, settings).measures(weights)
    table = pd.DataFrame(weights, columns=[f"weight_{name}" for name in animal.regressors])
    return table.assign(performance=measures["performance"], bias=measures["bias"])


def coverage(count, settings):
    rows = []
    for number in range(count):
        mouse = simulate_mouse(f"sim_{number}", settings)
        animal, index = mouse.animal, mouse.animal.session_index
        true = pd.DataFrame(mouse.trial_weights, columns=STANDARD.use)
        true = true.reindex(columns=animal.regressors, fill_value=0.0)
        by_trial = quantities(animal, true.to_numpy(), settings)
        fitted, glm = curves(animal, settings), regressions(animal, True, settings)
        for name, truth in by_trial.groupby(index).mean().items():
            low, high = fitted[f"{name}_low"], fitted[f"{name}_high"]
            scores = {"covered": truth.between(low, high), "width": high - low}
            errors = {"error": abs(fitted[name] - truth), "error_glm": abs(glm[name] - truth)}
            rows.append(pd.DataFrame(scores | errors | {"curve": name}))
    by_curve = pd.concat(rows).groupby("curve", sort=False)
    return by_curve.mean().assign(sessions=by_curve.size())


def regressions(animal, seen, settings):
    """The quantities of a logistic regression per session, on the trials that are `seen`."""
    sessions = [seen & (animal.session_index == s) for s in range(len(animal.sessions))]
    responses = Responses.of(animal)
    weights = np.array([map_weights(Alternatives.of(responses[rows])) for rows in sessions])
    return quantities(animal, weights, settings)


def mice(count, settings):
    settings = load_settings(settings, {"data": {"subjects": MICE[:count]}})
    parts = []
    for animal in read_animals(cohort("mice").table, settings):
        fits = {}
        for half in (0, 1):
            seen = np.arange(len(animal.x)) % 2 == half
            fits["glm", half] = glm = regressions(animal, seen, settings)
            fits["ours", half] = pd.DataFrame(curves(animal, settings, ~seen))[glm.columns]
        weakest = animal.trials["stimulus"].abs().groupby(animal.session_index).min()
        parts.append(pd.concat(fits, axis=1).set_axis(np.where(weakest < 0.5, "weak", "strong")))
    by_stimuli = pd.concat(parts).sort_index(axis=1).groupby(level=0)
    return pd.concat({kind: noise(table.reset_index(drop=True)) for kind, table in by_stimuli})


def noise(table):
    ours, glm = ((table[name, 0] + table[name, 1]) / 2 for name in ("ours", "glm"))
    columns = {"correlation": ours.corrwith(glm), "median_distance": (ours - glm).abs().median()}
    for name in ("ours", "glm"):
        columns[f"noise_{name}"] = (((table[name, 0] - table[name, 1]) ** 2).mean() / 2) ** 0.5
    return pd.DataFrame(columns).assign(sessions=len(table))


def verdicts(count, settings):
    """How often 40 sessions' curve passes, if one chain is off in one quantity by `shift` SD."""
    rng, rows = np.random.default_rng(0), []
    for shift in np.repeat([0, 0.5, 1, 1.5], count):
        quantities = rng.normal(size=(4 * 150, 80))
        quantities[:150, 0] += shift
        rows.append(judge("learning_curve", quantities, 4, settings.sampler) | {"shift": shift})
    return pd.DataFrame(rows).groupby("shift").mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"coverage": coverage, "mice": mice, "verdicts": verdicts}
    parser.add_argument("part", choices=parts)
    parser.add_argument("--animals", type=int, default=len(MICE))
    parser.add_argument("--sweeps", type=int, default=1000)
    parser.add_argument("--preset", default="flexible")
    arguments = parser.parse_args()
    changes = {"model": {"preset": arguments.preset}, "sampler": {"sweeps": arguments.sweeps}}
    measure = parts[arguments.part]
    print(measure(arguments.animals, load_settings(changes)).to_string(float_format="%.3f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
