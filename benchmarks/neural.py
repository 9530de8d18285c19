"""The neural test on sham signals, and on signals that do code the states, through fitted mice.

A signal is a part of a given SD plus noise. What is planted follows one posterior draw's states,
which the test does not know.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

import ioihsmm
from ioihsmm.support.streams import stream

SIZE, LEVEL = 0.5, 0.05


def unit(values):
    return (values - values.mean()) / (values.std() or 1)


def autoregressive(kept, trials, rng):
    return unit(lfilter([1], [1, -kept], rng.normal(size=trials + 1000))[1000:])


def parts(trials):
    """What a sham signal may follow of the behaviour, each (trials,)."""
    session, choice, stimulus = trials["session"], trials["choice"] * 1.0, trials["stimulus"]
    reward = trials["reward"].fillna(0)

    def earlier(values, lag=1):
        return values.groupby(session).shift(lag).fillna(values.mean())

    def trace(values, rate):
        return earlier(values).groupby(session).transform(lambda v: v.ewm(alpha=rate).mean())

    value, chosen = np.full(3, 0.5), np.empty(len(trials))
    for t, (side, earned) in enumerate(zip(trials["choice"], reward, strict=True)):
        chosen[t] = value[side]
        value[side] += 0.2 * (earned - value[side])
    expected = reward.groupby([session, stimulus.abs()]).transform("mean")
    found = {
        "previous choice": earlier(choice),
        "previous reward": earlier(reward),
        "reward 5 trials ago": earlier(reward, 5),
        "reward trace, 5 trials": trace(reward, 0.2),
        "reward trace, 50 trials": trace(reward, 0.02),
        "reward rate, last 20": earlier(reward).groupby(session, sort=False).rolling(20, 1).mean(),
        "choice trace, 15 trials": trace(choice, 1 / 15),
        "stimulus on one side": stimulus.clip(lower=0) ** 0.5,
        "choice": choice,
        "reward": reward,
        "repeated choice": choice == earlier(choice),
        "prediction error": reward - expected,
        "chosen value": chosen,
    }
    if "reaction_time" in trials:
        seconds = trials["reaction_time"].clip(lower=0.05)
        found["reaction time"] = np.log(seconds.fillna(seconds.median()))
    return {name: SIZE * unit(np.asarray(values, float)) for name, values in found.items()}


def backgrounds(animal, behaviour, rng):
    """A signal of each kind that knows nothing of the states, each (trials,)."""
    session, n = animal.session_index, len(animal.x)
    place = np.arange(n) - animal.session_starts[session]
    share = place / np.diff(animal.session_starts)[session]

    def noise():
        return rng.normal(size=n)

    def daily(sd):
        return np.exp(rng.normal(0, sd, session[-1] + 1))[session]

    pink = np.fft.irfft(np.fft.rfft(noise()) / np.sqrt(np.arange(1, n // 2 + 2)), n)
    trace = behaviour["reward trace, 5 trials"]
    return {name: part + noise() for name, part in behaviour.items()} | {
        "white noise": noise(),
        "slow drift": 0.03 * noise().cumsum() + noise(),
        "random walk": noise().cumsum(),
        "autocorrelated, 0.9": autoregressive(0.9, n, rng),
        "autocorrelated, 0.98": SIZE * autoregressive(0.98, n, rng) + noise(),
        "1/f noise": unit(pink),
        "smooth waves": SIZE * unit(gaussian_filter1d(noise(), 20)) + noise(),
        "smooth waves alone": gaussian_filter1d(noise(), 4) + 0.01 * noise(),
        "a rhythm of 150 trials": SIZE * unit(np.sin(np.cumsum(daily(0.2)) / 24)) + noise(),
        "sudden steps": np.cumsum(noise() * (rng.random(n) < 1 / 400)) + noise(),
        "time in the session": SIZE * unit(share**2) + noise(),
        "bleaching, by day": 2 * daily(0.5) * np.exp(-place / 100 / daily(0.5)) + noise(),
        "reward trace, gain by day": daily(0.5) * trace + daily(0.3) * noise(),
        "reward trace, little noise": trace + 0.1 * noise(),
        "sparse spikes": rng.poisson(0.3 * np.exp(trace + SIZE * autoregressive(0.98, n, rng))),
    }


def planted(posterior, rng):
    """(trials,) a level for each state of one draw, and the levels of the fit's states 1…K.

    The levels are evenly spaced with an SD of `SIZE`. A state that the fit lacks lies at 0.
    """
    levels = SIZE * unit(rng.permutation(posterior.n_states) * 1.0)
    draw = rng.integers(len(posterior.matches))
    state = posterior.matches[draw][posterior.samples.pooled[draw].trial_labels()]
    return np.append(0, levels)[state], levels


def trials_of(fit, repeats):
    """A row per signal and design: its `p`, and the share of its intervals that are right."""
    posterior, rng = fit.posterior, stream(0, fit.subject, "benchmark")
    animal, rows = posterior.animal, []
    switches = np.flatnonzero(np.diff(posterior.state) * (np.diff(animal.session_index) == 0))
    behaviour, signals, levels = parts(animal.trials), {}, {}
    for repeat in range(repeats):
        for null, signal in backgrounds(animal, behaviour, rng).items():
            coding, own = planted(posterior, rng)
            signals[null, False, repeat], levels[null, False, repeat] = signal, 0 * own
            if repeat % 2 == 0:
                signals[null, True, repeat], levels[null, True, repeat] = signal + coding, own
    keys, values = list(signals), np.array(list(signals.values()), float)
    designs = {"all sessions": values}
    if len(switches):  # as with a probe that is put in anew each day
        days = rng.choice(np.unique(animal.session_index[switches]), (len(keys), 1))
        designs["one session"] = np.where(animal.session_index == days, values, np.nan)
    for design, recorded in designs.items():
        table = pd.DataFrame(recorded.T).add_prefix("s")
        found = fit.test_signals(pd.concat([animal.trials[["session", "trial"]], table], axis=1))
        pairs = dict(list(found.effects.groupby("signal")))
        for name, key, p in zip(table, keys, found.tests["p"], strict=True):
            covered = np.nan
            if name in pairs:
                pair = pairs[name].dropna(subset="difference")
                true = levels[key][pair["state"] - 1] - levels[key][pair["reference"] - 1]
                covered = ((pair["ci_low"] <= true) & (true <= pair["ci_high"])).mean()
            rows.append((fit.subject, design, *key[:2], p, covered))
    return pd.DataFrame(rows, columns=["subject", "test", "null", "planted", "p", "covered"])


def measure(fits_folder, repeats):
    """`trials_of` all the fits at any depth of a folder. Signals without a `p` are left out."""
    folders = sorted(path.parent for path in Path(fits_folder).rglob("posterior.nc"))
    rows = pd.concat(trials_of(ioihsmm.load(folder), repeats) for folder in folders)
    return rows.dropna(subset="p").assign(rejected=lambda rows: rows["p"] <= LEVEL)


def summary(rows):
    """A row per null and design. `power` is for the same signal with the states' levels added."""
    sham, real = (
        rows[rows["planted"] == kind].groupby(["null", "test"], sort=False) for kind in (0, 1)
    )
    columns = {
        "runs": sham.size(),
        "rejected": sham["rejected"].mean(),
        "power": real["rejected"].mean(),
        "coverage": real["covered"].mean(),
    }
    table = pd.DataFrame(columns).reset_index()
    return table.assign(test="neural, " + table["test"])


def battery(fits_folder, repeats=10):
    """The shares of sham signals that are `rejected` at 5%, and of their twins that are found."""
    return summary(measure(fits_folder, repeats)).drop(columns="coverage")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fits", help="a folder of saved fits")
    parser.add_argument("--repeats", type=int, default=10, help="signals of each kind per animal")
    options = parser.parse_args()
    rows = measure(options.fits, options.repeats)
    table = summary(rows).set_index(["null", "test"]).unstack(sort=False)
    print(table.to_string(float_format="%.3f"))
    for by in ("test", "subject"):
        rates = rows.groupby([by, "planted"])[["rejected", "covered"]].mean().unstack()
        print(rates.to_string(float_format="%.3f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
