"""The size of explore.html, what it costs to make, and how soon Chromium answers a click.

The mouse is simulated, with about 40,000 trials and their reaction times; or give a fit's folder.
An answer lasts from the click to the frame that shows its result. CPU is that of the page's thread,
which does not count the time spent waiting for other programs.
"""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import ioihsmm
from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.plots.explore import PAGE_TABLES
from ioihsmm.settings.load import load_settings
from ioihsmm.store.description import Description
from ioihsmm.store.fitting import fit_animal

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))  # before this file, of the same name
from explore.browser import Reader, chromium

TRIALS = 40_000
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def long_mouse():
    """The first of the cohort that is long enough. Short chains give rougher, larger tables."""
    simulation = {"sessions": 55, "trials": 750, "non_learners": 0, "reaction_times": True}
    settings = load_settings(
        {
            "data": {"simulation": simulation},
            "sampler": {"chains": 2, "sweeps": 200},
            "analysis": {"observe": ["reaction_time"]},
        }
    )
    mice = (simulate_mouse(f"sim_{number:02}", settings).animal for number in range(1, 100))
    animal = next(mouse for mouse in mice if TRIALS <= len(mouse.x) < 1.1 * TRIALS)
    return fit_animal(animal, settings, progress=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?")
    folder = parser.parse_args().folder
    posterior = ioihsmm.load(folder).posterior if folder else long_mouse()
    description, sessions = Description(posterior), len(posterior.animal.sessions)
    for name in PAGE_TABLES:  # a fit's folder has these anyway
        getattr(description, name)
    start = time.process_time()
    page = description.explore()
    print(f"{len(posterior.state):,} trials, {sessions} sessions, {posterior.n_states} states")
    print(
        f"{len(page.html.encode()) / 1e6:.2f} MB, made in {time.process_time() - start:.2f} CPU s"
    )

    with TemporaryDirectory() as scratch, chromium() as browser:
        page.save(file := Path(scratch, "explore.html"))
        reader, start = Reader(browser), time.perf_counter()
        reader.open(file)
        print(f"opened in {time.perf_counter() - start:.2f} s")
        tools = reader.tab.context.new_cdp_session(reader.tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def clocks():
            metrics = tools.send("Performance.getMetrics")["metrics"]
            cpu = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
            return np.array([time.perf_counter(), cpu])

        def answer(mark):
            place, start = reader.centre(mark), clocks()
            reader.tab.mouse.click(*place)
            reader.tab.evaluate(PAINTED)
            return clocks() - start

        marks = reader.panel("overview", 1), reader.view.locator("#states button")
        for name, own in zip(("session", "state"), marks, strict=True):
            chosen = np.unique(np.linspace(0, own.count() - 1, 10).astype(int))
            times = np.array([answer(own.nth(number)) for number in chosen.tolist()])
            (wall, cpu), (most_wall, most_cpu) = np.median(times, axis=0), times.max(axis=0)
            print(
                f"click on a {name}: median {wall:.2f} s ({cpu:.2f} CPU s), "
                f"at most {most_wall:.2f} s ({most_cpu:.2f} CPU s)"
            )
        assert not reader.complaints, reader.complaints


if __name__ == "__main__":
    main()
