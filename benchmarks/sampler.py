"""The sampler's speed, efficiency and memory on a table's first animal, and how they scale.

Times are CPU time, also given in yardsticks: the best of 20 timings, in the same run, of
`logaddexp(0, X @ W)` with X of 10,310 × 4 and W of 4 × 15. `command` runs `ioihsmm fit` and counts
all of its time. `scaling` repeats the animal's trials up to 10,000 and 100,000.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ioihsmm
from ioihsmm.data.read import read_animals
from ioihsmm.posterior.partitions import adjusted_rand
from ioihsmm.sampler.chain import Chain, Record
from ioihsmm.sampler.inputs import ChainInputs, instruction_sets
from ioihsmm.sampler.plan import Plan
from ioihsmm.sampler.samples import OCCUPANCY, QUANTITIES
from ioihsmm.sampler.starts import dispersed_start
from ioihsmm.sampler.state import State
from ioihsmm.sampler.sweep import STEPS, Sweeper
from ioihsmm.settings.load import load_settings

MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024  # in the units of ru_maxrss


def yardstick():
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=(10_310, 4)), rng.normal(size=(4, 15))
    return min(timeit.repeat(lambda: np.logaddexp(0, x @ w), number=1, repeat=20))


def one_chain(x, choice, starts, model, sweeps):
    """Seconds per sweep and step, occupancy ESS per sweep, and the process's peak memory."""
    from arviz_stats.base import array_stats

    problem, rng = ChainInputs(x, choice, starts, model), np.random.default_rng(0)
    start = dispersed_start(1, starts, x.shape[1], model, rng)
    chain = Chain(problem, Plan(), Record(start, rng.bit_generator.state))
    chain.advance(sweeps // 2)
    warm_up = chain.record.cpu_seconds
    chain.advance(sweeps // 2)
    seconds = {"sweep": (chain.record.cpu_seconds - warm_up) / (sweeps // 2)}
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MEGABYTE
    trace = dict(zip(QUANTITIES, chain.record.after(sweeps // 2)[0].T, strict=True))
    ess = min(array_stats.ess(trace[name][None]) for name in OCCUPANCY) / (sweeps // 2)

    state = State(problem, rng)
    state.restore(chain.record.position)
    sweeper = Sweeper(state, Plan())
    for name in STEPS * 200:
        before = time.thread_time()
        sweeper.step(name)
        seconds[name] = seconds.get(name, 0) + (time.thread_time() - before) / 200
    return seconds, ess, {"segments": trace["segments"].mean(), "peak MB": memory}


def resized(animal, sessions, stretch):
    """The animal's sessions over and over, each with its own trials repeated or cut to length."""
    own = np.split(np.arange(len(animal.x)), animal.session_starts[1:-1])
    length = 10_000 // len(own)
    each = [rows[np.arange(length * stretch) % len(rows)] for rows in own]
    trials = np.concatenate(each * sessions)
    return animal.x[trials], animal.choice[trials], np.arange(0, len(trials) + 1, length * stretch)


def scaling(animal, settings, sweeps):
    cases = {
        "the table": (animal.x, animal.choice, animal.session_starts),
        "10,000 trials": resized(animal, 1, 1),
        "10 × the sessions": resized(animal, 10, 1),
        "10 × as long": resized(animal, 1, 10),
    }
    rows = {}
    for name, data in cases.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            seconds, ess, row = fresh.submit(one_chain, *data, settings.model, sweeps).result()
        cost = seconds["sweep"] / yardstick()
        rows[name] = {f"{step} ms": 1000 * value for step, value in seconds.items()} | row
        rows[name] |= {"yardsticks": cost, "one chain's ESS per 1,000": 1000 * ess / cost}
    table = pd.DataFrame(rows)
    table.loc["× 10,000 trials' sweep"] = table.loc["sweep ms"] / rows["10,000 trials"]["sweep ms"]
    return table


def command(arguments, seed):
    with tempfile.TemporaryDirectory() as out:
        words = [sys.executable, "-m", "ioihsmm.cli", "fit", arguments.table, "--out", out]
        words += ["--seed", str(seed), *(["--config", arguments.config] * bool(arguments.config))]
        _, status, usage = os.wait4(subprocess.Popen(words, stdout=sys.stderr).pid, 0)
        if status:
            sys.exit("The fit failed.")
        (folder,) = (path.parent for path in Path(out).glob("*/diagnostics.json"))
        fit, size = ioihsmm.load(folder), sum(path.stat().st_size for path in folder.iterdir())
    ess = min(fit.diagnostics["quantities"][name]["ess_bulk"] or 0 for name in OCCUPANCY)
    seconds = usage.ru_utime + usage.ru_stime
    row = {key: fit.diagnostics[key] for key in ("converged", "sweeps", "states")}
    row |= {"CPU s": seconds, "ESS": ess, "per 1,000 yardsticks": 1e3 * ess * yardstick() / seconds}
    row |= {"peak MB": usage.ru_maxrss / MEGABYTE, "saved MB": size / 1e6}
    if arguments.states:
        known = pd.read_csv(arguments.states).filter(like="mode")
        row |= {mode: adjusted_rand(known[mode], fit.trials["state"]) for mode in known}
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["scaling", "command"])
    parser.add_argument("table", help="for `command`, of one animal")
    parser.add_argument("--config")
    parser.add_argument("--sweeps", type=int, default=3000, help="of `scaling`, half as warm-up")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="of `command`")
    parser.add_argument("--states", help="a CSV whose columns mode_* the estimate is compared with")
    arguments = parser.parse_args()
    settings = load_settings(arguments.config)
    if arguments.part == "scaling":
        table = scaling(read_animals(arguments.table, settings)[0], settings, arguments.sweeps)
    else:
        table = pd.DataFrame([command(arguments, s) for s in arguments.seeds], arguments.seeds)
    print(f"A yardstick is {1000 * yardstick():.2f} ms. The loops use {instruction_sets()[0]}.")
    print(table.to_string(float_format="%.3f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
