#!/usr/bin/env python3
"""Times Hopcast beside LogGOPSim on the same schedule, and checks that both predict the same time."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# LogGOPSim's defaults, in nanoseconds.
LOGGP = {"L": 2500, "o": 1500, "g": 1000, "G": 6}
SIZE = 8


def write_dissemination(path: Path, ranks: int) -> None:
    with path.open("w") as goal:
        goal.write(f"num_ranks {ranks}\n")
        for rank in range(ranks):
            lines = [f"rank {rank} {{"]
            for k in range((ranks - 1).bit_length()):
                lines.append(f"s{k}: send {SIZE}b to {(rank + 2**k) % ranks} tag 0")
                lines.append(f"r{k}: recv {SIZE}b from {(rank - 2**k) % ranks} tag 0")
                if k > 0:
                    lines += [f"s{k} requires r{k - 1}", f"r{k} requires r{k - 1}"]
            goal.write("\n".join(lines) + "\n}\n")


def write_scenario(path: Path, ranks: int) -> None:
    loggp = {name: f"{value}ns/B" if name == "G" else f"{value}ns" for name, value in LOGGP.items()}
    workload = {"type": "dissemination", "size": SIZE}
    path.write_text(json.dumps({"machine": {"nodes": ranks, "loggp": loggp}, "workload": workload}))


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - start, output


def time_hopcast(program: Path, scenario: Path) -> tuple[float, int]:
    """The whole process's seconds, and the predicted nanoseconds."""
    seconds, output = timed([str(program), "run", str(scenario), "--format", "json"])
    return seconds, round(json.loads(output)["results"][0]["time_us"] * 1000)


def time_loggopsim(program: Path, schedule: Path) -> tuple[float, int]:
    """The same for a schedule that txt2bin has converted already."""
    flags = [word for name, value in LOGGP.items() for word in (f"-{name}", str(value))]
    seconds, output = timed([str(program), "--batchmode", "-f", str(schedule), *flags])
    finish = re.search(r"Maximum finishing time at host \d+: (\d+)", output)
    if finish is None:
        sys.exit(f"LogGOPSim printed no finishing time:\n{output}")
    return seconds, int(finish[1])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loggopsim", type=Path, required=True, help="the program or its folder, with txt2bin")
    parser.add_argument("--hopcast", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin/hopcast")
    parser.add_argument("--ranks", type=int, default=131072)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.ranks < 2 or arguments.repeats < 1:
        parser.error("it takes at least two ranks and one repeat")
    peer = arguments.loggopsim.absolute()
    arguments.loggopsim = peer / "LogGOPSim" if peer.is_dir() else peer
    arguments.txt2bin = arguments.loggopsim.with_name("txt2bin")
    arguments.hopcast = arguments.hopcast.absolute()
    for program in (arguments.loggopsim, arguments.txt2bin, arguments.hopcast):
        if not program.is_file():
            parser.error(f"{program} does not exist")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    runs: dict[str, list[tuple[float, int]]] = {"LogGOPSim": [], "Hopcast": []}
    with tempfile.TemporaryDirectory() as folder:
        goal, schedule, scenario = (Path(folder, name) for name in ("a.goal", "a.bin", "a.json"))
        write_dissemination(goal, arguments.ranks)
        write_scenario(scenario, arguments.ranks)
        timed([str(arguments.txt2bin), "-i", str(goal), "-o", str(schedule)])
        for _ in range(arguments.repeats):  # in turns, so that a busy machine slows both
            runs["LogGOPSim"].append(time_loggopsim(arguments.loggopsim, schedule))
            runs["Hopcast"].append(time_hopcast(arguments.hopcast, scenario))

    print(f"dissemination of {SIZE} B over {arguments.ranks} ranks, median of {arguments.repeats}")
    medians = {}
    for name, results in runs.items():
        seconds = [result[0] for result in results]
        medians[name] = statistics.median(seconds)
        spread = f"{min(seconds):.3f} to {max(seconds):.3f}"
        print(f"{name:10} {medians[name]:7.3f} s ({spread})   predicts {results[0][1]} ns")
    print(f"Hopcast is {medians['LogGOPSim'] / medians['Hopcast']:.1f} times as fast")
    if len({result[1] for results in runs.values() for result in results}) > 1:
        sys.exit("The predictions differ, so the ratio compares unlike work.")


if __name__ == "__main__":
    main()
