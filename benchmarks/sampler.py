"""How a sweep's time and a chain's memory grow, when a table's first animal is repeated."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
from machine import MEGABYTE, yardstick
from threadpoolctl import threadpool_limits

from ioihsmm.data.read import read_animals
from ioihsmm.model.response import Responses
from ioihsmm.sampler.chain import Chain, Record
from ioihsmm.sampler.inputs import ChainInputs, instruction_sets
from ioihsmm.sampler.plan import Plan
from ioihsmm.sampler.samples import OCCUPANCY, QUANTITIES
from ioihsmm.sampler.starts import dispersed_start
from ioihsmm.sampler.state import State
from ioihsmm.sampler.sweep import STEPS, Sweeper
from ioihsmm.settings.load import load_settings


def one_chain(trials, starts, regressors, model, sweeps):
    """Seconds per sweep and step, occupancy ESS per sweep, and the process's peak memory."""
    from arviz_stats.base import array_stats

    inputs, rng = ChainInputs(trials, starts, regressors, model), np.random.default_rng(0)
    start = dispersed_start(1, starts, regressors, model, rng)
    plan = Plan().for_sessions(starts)
    chain = Chain(inputs, plan, Record(start, rng.bit_generator.state))
    chain.advance(sweeps // 2)
    warm_up = chain.record.cpu_seconds
    chain.advance(sweeps // 2)
    seconds = {"sweep": (chain.record.cpu_seconds - warm_up) / (sweeps // 2)}
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MEGABYTE
    trace = dict(zip(QUANTITIES, chain.record.after(sweeps // 2)[0].T, strict=True))
    ess = min(array_stats.ess(trace[name][None]) for name in OCCUPANCY) / (sweeps // 2)

    state = State(inputs, rng)
    state.restore(chain.record.position)
    sweeper = Sweeper(state, plan)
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
    return Responses.of(animal)[trials], np.arange(0, len(trials) + 1, length * stretch)


def scaling(animal, settings, sweeps):
    cases = {
        "the table": (Responses.of(animal), animal.session_starts),
        "10,000 trials": resized(animal, 1, 1),
        "10 × the sessions": resized(animal, 10, 1),
        "10 × as long": resized(animal, 1, 10),
    }
    rows = {}
    for name, data in cases.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            seconds, ess, row = fresh.submit(
                one_chain, *data, animal.regressors, settings.model, sweeps
            ).result()
        cost = seconds["sweep"] / yardstick()
        rows[name] = {f"{step} ms": 1000 * value for step, value in seconds.items()} | row
        rows[name] |= {"yardsticks": cost, "one chain's ESS per 1,000": 1000 * ess / cost}
    table = pd.DataFrame(rows)
    table.loc["× 10,000 trials' sweep"] = table.loc["sweep ms"] / rows["10,000 trials"]["sweep ms"]
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--config")
    parser.add_argument("--sweeps", type=int, default=3000, help="half of them as warm-up")
    arguments = parser.parse_args()
    settings = load_settings(arguments.config)
    table = scaling(read_animals(arguments.table, settings)[0], settings, arguments.sweeps)
    print(f"A yardstick is {1000 * yardstick():.2f} ms. The loops use {instruction_sets()[0]}.")
    print(table.to_string(float_format="%.3f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
