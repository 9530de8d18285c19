"""What the commands cost beyond sampling, as ratios of CPU times within one run."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import yaml

TINY = Path(__file__).parents[1] / "tests" / "study" / "tiny.yaml"


def cost(*arguments, source=None):
    """The CPU seconds of an `ioihsmm` command with all its processes, and the lines it prints."""
    environment = os.environ | ({"PYTHONPATH": str(source.resolve())} if source else {})
    command = [sys.executable, "-m", "ioihsmm.cli", *map(str, arguments)]
    before = sum(os.times()[2:4])
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    said = done.stdout + done.stderr
    if done.returncode:
        sys.exit(said)
    return sum(os.times()[2:4]) - before, len(said.splitlines())


def overhead(arguments):
    """A whole study of three tiny animals, by version 0.2.0 and by this one."""
    settings = yaml.safe_load(TINY.read_text())
    settings["data"]["simulation"]["animals"] = 3
    (config := arguments.out / "tiny.yaml").write_text(yaml.safe_dump(settings))
    seconds = {}
    for name, source in ("earlier", arguments.earlier), ("present", None):
        run = ("run", "--config", config, "--out", arguments.out / name, "--cores", arguments.cores)
        seconds[name], lines = cost(*run, source=source)
        again, _ = cost(*run, source=source)
        print(f"{name}: {seconds[name]:.1f} CPU s and {lines} lines; again, {again:.1f} CPU s")
    print(f"present / earlier: {seconds['present'] / seconds['earlier']:.2f}")


def extension(arguments):
    """24,000 sweeps after 20,000, against 24,000 at once."""
    options = ["--cores", arguments.cores]
    options += ["--config", arguments.config] if arguments.config else []
    seconds = []
    for name, sweeps in ("extended", 20_000), ("extended", 24_000), ("fresh", 24_000):
        out = arguments.out / name
        seconds.append(cost("fit", arguments.table, "--out", out, "--sweeps", sweeps, *options)[0])
        print(f"{name}, {sweeps:,} sweeps: {seconds[-1]:.1f} CPU s", flush=True)
    extended, fresh = (
        [path.read_bytes() for path in sorted(arguments.out.glob(f"{name}/*/trials.csv"))]
        for name in ("extended", "fresh")
    )
    print(f"extended / fresh: {seconds[1] / seconds[2]:.2f}")
    print(f"trials.csv is the same: {bool(fresh) and extended == fresh}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands, own = parser.add_subparsers(required=True), {}
    for function in overhead, extension:
        own[function] = command = commands.add_parser(function.__name__, help=function.__doc__)
        command.set_defaults(function=function)
        command.add_argument("--out", type=Path, required=True, help="a new folder")
        command.add_argument("--cores", type=int, default=2)
    own[overhead].add_argument("earlier", type=Path, help="src/ of 0.2.0, with built kernels")
    own[extension].add_argument("table", type=Path)
    own[extension].add_argument("--config", type=Path)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True)
    arguments.function(arguments)


if __name__ == "__main__":
    main()
