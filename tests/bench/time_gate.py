#!/usr/bin/env python3
"""How often a gate on time fails for the same work, and how often it catches 20% more.

Each trial runs the demo scene three times, as separate processes: a base, the same again, and with
--work 120, which adds about a fifth to the time and nothing to the pipeline statistics.
"""

import argparse
import collections
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

RUNS = {"base": 100, "same": 100, "slower": 120}
RESULTS = ("passed", "failed", "undecided")


def capture(options, path, work):
    subprocess.run([options.build / "cli/vktally", "run", "--log", "quiet", "-o", path, "--",
                    options.build / "examples/demo/vktally-demo", "--frames", str(options.frames),
                    "--work", str(work)], check=True, stdout=subprocess.DEVNULL)


def compare(options, base, new):
    """The result of each gate, and the ratio of the frames' medians."""
    gates = [f"--fail-above=gpu_time_ns={limit}" for limit in options.limit]
    done = subprocess.run([options.build / "cli/vktally", "diff", "--format=json", *gates,
                           base, new], capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(done.stderr)
    diff = json.loads(done.stdout)
    time = next(change for change in diff["frame"] if change["counter"] == "gpu_time_ns")
    return [gate["result"] for gate in diff["gates"]], time["new"] / time["base"]


def run_trials(options, folder):
    outcomes = collections.defaultdict(collections.Counter)
    ratios = collections.defaultdict(list)
    for trial in range(options.pairs):
        paths = {name: folder / f"{trial}-{name}.tally" for name in RUNS}
        # The order rotates, so that a machine that gets busier or quieter favours no run.
        for name in [*RUNS, *RUNS][trial % len(RUNS):][:len(RUNS)]:
            if not paths[name].exists():
                capture(options, paths[name], RUNS[name])
        for name in ("same", "slower"):
            results, ratio = compare(options, paths["base"], paths[name])
            ratios[name].append(ratio)
            for limit, result in zip(options.limit, results):
                outcomes[limit, name][result] += 1
    return outcomes, ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("--pairs", type=int, default=50)
    parser.add_argument("--frames", type=int, default=40, help="in each run")
    parser.add_argument("--limit", action="append", help="of a gate (default: 0%%, 5%% and 10%%)")
    parser.add_argument("--keep", type=Path, help="keep the captures here, and reuse them")
    parser.add_argument("--quick", action="store_true", help="a token amount of work")
    options = parser.parse_args()
    options.limit = options.limit or ["0%", "5%", "10%"]
    if options.quick:
        options.pairs, options.frames = 1, 5

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        outcomes, ratios = run_trials(options, folder)

    print(f"{options.pairs} pairs of {options.frames} frames; load {os.getloadavg()[0]:.1f} on "
          f"{os.cpu_count()} cores")
    for name, values in ratios.items():
        print(f"{name}: median frame against the base's: {statistics.median(values):.3f} "
              f"({min(values):.3f} to {max(values):.3f})")
    print(f"{'gate':20}{'new run':10}" + "".join(f"{result:>11}" for result in RESULTS))
    for (limit, name), counts in sorted(outcomes.items(), key=lambda item: item[0][1]):
        print(f"{'gpu_time_ns=' + limit:20}{name:10}"
              + "".join(f"{counts[result]:11}" for result in RESULTS))


if __name__ == "__main__":
    main()
