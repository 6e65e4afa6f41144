#!/usr/bin/env python3
"""Times sweeps of 1,000 points on one core and on two, and small calls from Python. It needs `tools/dev python`."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[2] / "build"
ROUNDS = 7


def scenario(nodes: int, workload: dict[str, str]) -> dict[str, Any]:
    return {"machine": {"preset": "infiniband-edr", "nodes": nodes}, "workload": workload}


def seconds(folder: Path, jobs: int) -> float:
    start = time.perf_counter()
    subprocess.run([BUILD / "bin/hopcast", "run", "sweep.json", "-j", str(jobs), "-o", f"{jobs}.csv"], cwd=folder,
                   check=True)
    return time.perf_counter() - start


def time_sweep(name: str, base: dict[str, Any]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "sweep.json").write_text(json.dumps(base | {"sweep": {"workload.size": "64B:64000B:64B"}}))
        one, two = zip(*[(seconds(folder, 1), seconds(folder, 2)) for _ in range(ROUNDS)])
        if (folder / "1.csv").read_text() != (folder / "2.csv").read_text():
            sys.exit("the rows differ")
    print(f"{name}: {statistics.median(one):.3f} s with -j 1, {statistics.median(two):.3f} s with -j 2, "
          f"ratio {statistics.median(two) / statistics.median(one):.2f}")


def main() -> None:
    sys.path.insert(0, str(BUILD / "python"))
    import hopcast

    allreduce = {"type": "collective", "operation": "allreduce"}
    small = {"ping-pong": scenario(2, {"type": "ping-pong"}), "allreduce, 8 nodes": scenario(8, allreduce)}
    for name, base in (small | {"allreduce, 256 nodes": scenario(256, allreduce)}).items():
        time_sweep(name, base)
    for name, base in small.items():
        call = statistics.median(timeit.repeat(partial(hopcast.run, base), number=200, repeat=ROUNDS)) / 200
        print(f"{name}: {call * 1000:.2f} ms a call from Python")


if __name__ == "__main__":
    main()
