import gc
import os
from pathlib import Path

import pytest

from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.settings.load import load_settings
from ioihsmm.store.fitting import fit_animal

SMALL = {
    "seed": 1,
    "data": {"simulation": {"sessions": 8, "trials": 250, "non_learners": 0}},
    "sampler": {"chains": 2, "sweeps": 400},
}
SLOWEST_FIRST = ["study", "docs", "sampler", "validation", "population", "results", "neural"]


def pytest_collection_modifyitems(items):
    """The quick folders come last, so that no core idles while another ends a long file."""
    rank = {name: place for place, name in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: rank.get(item.path.parent.name, len(rank)))
    gc.freeze()  # searching the libraries' many objects for garbage is slow
    gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public trial tables, which the repository does not ship."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("IOIHSMM_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("no real trial tables: set IOIHSMM_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def small_mouse():
    """A simulated learner of about 2,000 trials, with its true states and weights."""
    return simulate_mouse("sim_01", load_settings(SMALL))


@pytest.fixture(scope="session")
def small_fit(small_mouse):
    """The `Posterior` of `small_mouse`, from chains too short to converge. Do not change it."""
    return fit_animal(small_mouse.animal, load_settings(SMALL), progress=False)
