#!/usr/bin/env python3
"""Traces an MPI program on two ranks over shared memory, and predicts its run over TCP on loopback.

Each repeat measures and calibrates anew, since a machine drifts. It needs Open MPI, and tools/dev test before it.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

PARTS = ("total", "communication", "computation")


def call(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def mpirun(transport: str) -> list[str]:
    return ["mpirun", "-n", "2", "--oversubscribe", "--bind-to", "core:overload-allowed", "--mca", "pml", "ob1",
            "--mca", "btl", f"self,{transport}", "--mca", "btl_tcp_if_include", "lo"]


def repeat(arguments: argparse.Namespace, folder: Path) -> dict[str, dict[str, float]]:
    """The summary of hopcast validate."""
    hopcast = str(arguments.build / "bin/hopcast")
    folder.mkdir(parents=True)
    effort = ["--max-size", "131072", "--milliseconds", "1"] if arguments.quick else []
    call([*mpirun("tcp"), str(arguments.build / "bin/hopcast-measure"), "--as-nodes", "2", *effort,
          "-o", f"{folder}/tcp.csv"])
    for transport in ("tcp", "vader"):
        call([*mpirun(transport), "-x", f"LD_PRELOAD={arguments.build}/lib/libhopcast-trace.so",
              "-x", f"HOPCAST_TRACE={folder}/{transport}", *arguments.program])
    call([hopcast, "calibrate", f"{folder}/tcp.csv", "--preset", "ethernet-100g-tcp",
          "--set", "mpi.library=openmpi-4.1", "-o", f"{folder}/machine.json"])
    scenario = {"extends": "machine.json", "machine": {"nodes": 2, "ranks_per_node": 1},
                "workload": {"type": "trace", "file": "vader"}}
    (folder / "scenario.json").write_text(json.dumps(scenario))
    call([hopcast, "validate", f"{folder}/scenario.json", "--measured", f"{folder}/tcp",
          "-o", f"{folder}/comparison.json"])
    summary: dict[str, dict[str, float]] = json.loads((folder / "comparison.json").read_text())["summary"]
    return summary


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="+", help="with its arguments, after --")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a new folder for the measurements, traces and comparisons")
    parser.add_argument("--quick", action="store_true", help="measure too briefly for a good prediction")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("it takes at least one repeat")
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists already")
    arguments.build = arguments.build.absolute()
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        runs = [repeat(arguments, folder / str(number + 1)) for number in range(arguments.repeats)]
    print(f"{'time':14} {'measured s':>24} {'predicted s':>24} {'error':>7}   of each repeat")
    for part in PARTS:
        medians, cells = [], []
        for column in ("measured_us", "predicted_us"):
            seconds = [run[part][column] / 1e6 for run in runs]
            medians.append(statistics.median(seconds))
            cells.append(f"{medians[-1]:.3f} ({min(seconds):.3f} to {max(seconds):.3f})")
        errors = " ".join(f"{run[part]['error']:+.0%}" for run in runs)
        print(f"{part:14} {cells[0]:>24} {cells[1]:>24} {medians[1] / medians[0] - 1:+7.1%}   {errors}")


if __name__ == "__main__":
    main()
