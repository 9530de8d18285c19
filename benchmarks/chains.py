"""Run an animal's chains with whichever version of ioihsmm is on the path. See efficiency.py."""

import sys

import numpy as np

from ioihsmm.model.durations import DurationGrid
from ioihsmm.sampler.ensemble import Ensemble
from ioihsmm.settings.load import load_settings


def main(given, out):
    animal = type("Animal", (), {key: value[()] for key, value in np.load(given).items()})
    animal.digest = str  # version 0.1.0 names its checkpoints by it
    grid = DurationGrid(animal.shapes, animal.means, animal.log_prior)
    for name, module in list(sys.modules.items()):
        if name.startswith("ioihsmm.") and hasattr(module, "duration_grid"):
            module.duration_grid = lambda _: grid  # an older version may have no setting for it
    prior = {key: getattr(animal, key) for key in ("concentration_shape", "concentration_rate")}
    ensemble = Ensemble(animal, load_settings({"seed": int(animal.seed), "model": prior}), range(4))
    ensemble.run_to(int(animal.sweeps))
    samples = ensemble.samples()
    np.savez(out, cpu_seconds=samples.cpu_seconds, **samples.traces)


if __name__ == "__main__":
    main(*sys.argv[1:])
