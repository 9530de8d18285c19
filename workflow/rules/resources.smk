# What a job asks of a cluster. Each figure is a few times what a current processor needs.

import math

BASE_MB, MB_PER_ANIMAL, MB_PER_TRIAL_AND_CHAIN = 800, 10, 0.01
BASE_MINUTES, MINUTES_PER_TRIAL, MINUTES_PER_TRIAL_AND_SWEEP = 10, 1e-4, 1e-8
GROWTH = 2  # of memory and time, from one attempt to the next


def needs(cost):
    """A job's memory and time, for the trials of its `Cost`, its animal, or all animals in turn."""

    def sizes(wildcards):
        if cost.trials:
            return [cost.trials]
        fitted = present().roster.fitted
        names = [wildcards.animal] if "animal" in wildcards.keys() else fitted
        return [fitted[name].trials for name in names if name in fitted] or [0]

    def memory(wildcards, attempt):
        each = sizes(wildcards)
        held = MB_PER_TRIAL_AND_CHAIN * max(each) * cost.chains
        return math.ceil(BASE_MB + MB_PER_ANIMAL * len(each) + held) * GROWTH ** (attempt - 1)

    def minutes(wildcards, threads, attempt):
        per_trial = MINUTES_PER_TRIAL + MINUTES_PER_TRIAL_AND_SWEEP * cost.sweeps / threads
        return math.ceil(BASE_MINUTES + sum(sizes(wildcards)) * per_trial) * GROWTH ** (attempt - 1)

    return {"mem_mb": memory, "runtime": minutes}
