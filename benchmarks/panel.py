"""Whether the chains mix on two mice and six rats, in a fixed CPU time for each.

The chains use all of that time, whatever the verdict. `first_pass` is the CPU time after which
`ioihsmm fit` would have stopped them, so a verdict that longer chains overturn is seen.
"""

import argparse
from pathlib import Path

import pandas as pd
from animals import PANEL, VARIANTS, read, vary

from ioihsmm.api.fit import Fit
from ioihsmm.data.regressors import build_animal
from ioihsmm.plots.style import save_figure
from ioihsmm.posterior.diagnostics import diagnose
from ioihsmm.posterior.sampling import stopping_lengths
from ioihsmm.posterior.summary import summarise
from ioihsmm.sampler.ensemble import Ensemble
from ioihsmm.sampler.samples import OCCUPANCY
from ioihsmm.support.files import write_table


def spend(animal, settings, seconds, cores):
    """The posterior after about this much CPU time, and the time of the first verdict to pass."""
    ensemble, first_pass = Ensemble(animal, settings, range(settings.sampler.chains)), None
    ensemble.run_to(200, cores)
    samples = ensemble.samples()
    for sweeps in stopping_lengths(settings.sampler):
        affordable = int(samples.sweeps * seconds / samples.cpu_seconds)
        ensemble.run_to(max(min(sweeps, affordable), samples.sweeps), cores)
        samples = ensemble.samples()
        if not first_pass and diagnose(samples, settings.sampler)["converged"]:
            first_pass = samples.cpu_seconds
        if affordable <= sweeps:
            break
    return summarise(animal, samples, settings), first_pass


def row(diagnostics):
    quantities = pd.DataFrame(diagnostics["quantities"]).T
    return {
        **{key: diagnostics[key] for key in ("cpu_seconds", "sweeps", "states", "converged")},
        "rhat": quantities.loc[list(OCCUPANCY), "rhat"].max(skipna=False),
        "ess": quantities.loc[list(OCCUPANCY), "ess_bulk"].min(skipna=False),
        "likelihood_rhat": quantities.loc["log_likelihood", "rhat"],
        "agreement": diagnostics["chain_agreement"]["mean"],
        "least_agreement": diagnostics["chain_agreement"]["min"],
        "disputed": len(diagnostics["disputed_sessions"]),
        "brief_share": diagnostics["brief_share"],
    }


def main():
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, epilog=VARIANTS, formatter_class=layout)
    parser.add_argument("--out", type=Path, required=True, help="folder of tables and figures")
    parser.add_argument("--variant", default="default")
    parser.add_argument("--animals", nargs="+", default=PANEL)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--seconds", type=float, default=300, help="of CPU time per animal")
    parser.add_argument("--cores", type=int, default=1)
    arguments = parser.parse_args()
    rows, quantities = [], []
    for seed in arguments.seeds:
        for name in arguments.animals:
            animal, settings = read(name, {"seed": seed})
            settings = vary(settings, arguments.variant)
            animal = build_animal(name, animal.trials, settings.regressors)
            posterior, first_pass = spend(animal, settings, arguments.seconds, arguments.cores)
            keys, found = {"subject": name, "seed": seed}, posterior.diagnostics
            rows.append(keys | {"trials": len(animal.x), "first_pass": first_pass} | row(found))
            quantities += [keys | {"quantity": k} | v for k, v in found["quantities"].items()]
            write_table(pd.DataFrame(rows), arguments.out / "panel.csv")
            write_table(pd.DataFrame(quantities), arguments.out / "quantities.csv")
            save_figure(Fit(posterior).plot_diagnostics(), arguments.out / f"{name}_{seed}")
    for table in (quantities, rows):
        print(pd.DataFrame(table).to_string(index=False, float_format="%.3f"), end="\n\n")


if __name__ == "__main__":
    main()
