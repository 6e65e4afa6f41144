#!/usr/bin/env python3
"""Times a job and one of ten times its size, to show that time and memory grow no faster than the work."""

import argparse
import json
import os
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from peers import HERE, NOISE, PLAIN, Json, Run, absolute, at_distances, timed, write_goal


def ranks(scale: int) -> Json:
    return {"machine": PLAIN | {"nodes": 100_000 * scale, "topology": {"type": "fat-tree", "radix": 256}},
            "workload": {"type": "ring-shift", "steps": 8}}


def goal(scale: int) -> Json:
    write_goal(256, 8, at_distances(256, [1] * 1000 * scale), True)
    return {"machine": PLAIN, "workload": {"type": "trace", "file": "a.goal"}}


def actions(scale: int) -> Json:
    with open("a.txt", "w") as trace:
        for rank in range(64):
            step = f"{rank} compute 1000\n{rank} send {(rank + 1) % 64} 0 8\n{rank} recv {(rank - 1) % 64} 0 8\n"
            trace.write(f"{rank} init\n{step * 2000 * scale}{rank} finalize\n")
    return {"machine": PLAIN, "workload": {"type": "trace", "file": "a.txt", "flops": 1e9}}


def sweep(scale: int) -> Json:
    return {"machine": PLAIN, "workload": {"type": "ping-pong"}, "sweep": {"workload.size": f"1:{5000 * scale}:1"}}


CASES: dict[str, Callable[[int], Json]] = {
    "ranks": ranks, "ranks, with noise": lambda scale: ranks(scale) | NOISE, "GOAL steps": goal,
    "SimGrid actions": actions, "sweep points": sweep}


def median_run(hopcast: Path, scenario: Json, repeats: int) -> Run:
    Path("a.json").write_text(json.dumps(scenario))
    return statistics.median_low(timed(hopcast, "run", "a.json", "-j", 1, "-o", "a.csv") for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hopcast", type=absolute, default=HERE.parents[1] / "build/bin/hopcast")
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 100), metavar="N")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, case in CASES.items():
            small, large = (median_run(arguments.hopcast, case(scale), arguments.repeats) for scale in (1, 10))
            print(f"{name}: {small.seconds:.2f} to {large.seconds:.2f} s, ratio {large.seconds / small.seconds:.1f}; "
                  f"{small.peak_bytes >> 20} to {large.peak_bytes >> 20} MiB, "
                  f"ratio {large.peak_bytes / small.peak_bytes:.1f}", flush=True)


if __name__ == "__main__":
    main()
