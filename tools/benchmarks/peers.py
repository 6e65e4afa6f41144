#!/usr/bin/env python3
"""Times Hopcast's whole process beside LogGOPSim, SMPI and uet-htsim, which take turns with it on the same work."""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
Exchanges = Callable[[int], list[tuple[int, int]]]

HERE = Path(__file__).resolve().parent
# LogGOPSim's defaults, in nanoseconds.
LOGGP = {"L": 2500, "o": 1500, "g": 1000, "G": 6}
PLAIN = {"loggp": {name: f"{value}ns/B" if name == "G" else f"{value}ns" for name, value in LOGGP.items()}}
# With noise, events no longer share their times.
QUIET: Json = {}
NOISE: Json = {"noise": {"skew": "1us", "jitter": {"interval": "100us", "duration": "1us"}}}


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str
    cpu_seconds: float

    def row(self) -> Json:
        row: Json = json.loads(self.output)["results"][0]
        return row


def timed(*command: object) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed:\n{output}")
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024, output, usage.ru_utime + usage.ru_stime)


def write_goal(ranks: int, size: int, exchanges: Exchanges, in_turn: bool) -> None:
    """`exchanges` gives a rank's destinations and sources. Each follows the one before, or all start at once."""
    with open("a.goal", "w") as goal:
        goal.write(f"num_ranks {ranks}\n")
        for rank in range(ranks):
            lines = [f"rank {rank} {{"]
            for k, (destination, source) in enumerate(exchanges(rank)):
                lines += [f"s{k}: send {size}b to {destination} tag 0", f"r{k}: recv {size}b from {source} tag 0"]
                if in_turn and k > 0:
                    lines += [f"s{k} requires r{k - 1}", f"r{k} requires r{k - 1}"]
            goal.write("\n".join(lines) + "\n}\n")


def at_distances(ranks: int, distances: list[int]) -> Exchanges:
    return lambda rank: [((rank + distance) % ranks, (rank - distance) % ranks) for distance in distances]


def allreduce(nodes: int) -> Json:
    return {"machine": PLAIN | {"nodes": nodes, "topology": {"type": "fat-tree", "radix": 256}},
            "workload": {"type": "collective", "operation": "allreduce", "algorithm": "recursive-doubling", "size": 8}}


def on_h100(nodes: int, workload: Json) -> Json:
    return {"machine": {"preset": "dgx-h100", "nodes": nodes}, "workload": workload}


class Bench:
    """Each case yields lines of the table. It works in the current folder."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments

    def hopcast(self, scenario: Json, threads: int = 1) -> Run:
        Path("a.json").write_text(json.dumps(scenario))
        return timed(self.arguments.hopcast, "run", "a.json", "--format", "json", "--threads", threads)

    def convert(self) -> Run:
        return timed(self.arguments.loggopsim / "txt2bin", "-i", "a.goal", "-o", "a.bin")

    def loggopsim(self) -> Run:
        flags = [word for name, value in LOGGP.items() for word in (f"-{name}", value)]
        return timed(self.arguments.loggopsim / "LogGOPSim", "--batchmode", "-f", "a.bin", *flags)

    def in_turns(self, *programs: Callable[[], Run]) -> list[Run]:
        """The median run of each. They take turns, so that a busy machine slows all."""
        rounds = [[program() for program in programs] for _ in range(self.arguments.repeats)]
        return [statistics.median_low(runs) for runs in zip(*rounds)]

    def race(self, peer: Callable[[], Run], scenarios: dict[str, Json]) -> Iterator[str]:
        ours = [partial(self.hopcast, each | extra) for each in scenarios.values() for extra in (QUIET, NOISE)]
        theirs, *runs = self.in_turns(peer, *ours)
        for name, quiet, noisy in zip(scenarios, runs[::2], runs[1::2]):
            line = (f"{name}: peer {theirs.seconds:.2f} s; Hopcast {quiet.seconds:.3f} s, "
                    f"ratio {theirs.seconds / quiet.seconds:.1f}; with noise {noisy.seconds:.3f} s, "
                    f"ratio {theirs.seconds / noisy.seconds:.1f}")
            finish = re.search(r"finishing time at host \d+: (\d+)", theirs.output)
            if finish is None:
                sys.exit(f"the peer printed no finishing time:\n{theirs.output}")
            yield f"{line}; they predict {int(finish[1]) / 1000:.3f} and {quiet.row()['time_us']:.3f} us"

    def against_loggopsim(self, name: str, ranks: int, workload: Json, distances: list[int],
                          in_turn: bool) -> Iterator[str]:
        write_goal(ranks, workload["size"], at_distances(ranks, distances), in_turn)
        self.convert()
        return self.race(self.loggopsim, {name: {"machine": PLAIN | {"nodes": ranks}, "workload": workload}})

    def dissemination(self) -> Iterator[str]:
        return self.against_loggopsim("dissemination", 1 << 17, {"type": "dissemination", "size": 8},
                                      [1 << k for k in range(17)], True)

    def ring_shift(self) -> Iterator[str]:
        return self.against_loggopsim("ring-shift", 1024, {"type": "ring-shift", "size": 1024, "steps": 2046},
                                      [1] * 2046, True)

    def alltoall(self) -> Iterator[str]:
        workload = {"type": "collective", "operation": "alltoall", "algorithm": "linear", "size": 1024}
        return self.against_loggopsim("alltoall", 512, workload, list(range(1, 512)), False)

    def goal(self) -> Iterator[str]:
        def both_steps() -> Run:
            converting = self.convert().seconds
            run = self.loggopsim()
            return run._replace(seconds=converting + run.seconds)

        write_goal(1 << 17, 8, at_distances(1 << 17, [1 << k for k in range(17)]), True)
        return self.race(both_steps, {"goal": {"machine": PLAIN, "workload": {"type": "trace", "file": "a.goal"}}})

    def smpi(self) -> Iterator[str]:
        timed("smpicc", "-O2", HERE / "smpi_allreduce.c", "-o", "allreduce")
        peer = partial(timed, "smpirun", "-np", 1024, "-platform", HERE / "smpi_fat_tree.xml", "./allreduce",
                       "--cfg=smpi/allreduce:lr", "--cfg=smpi/simulate-computation:no", "--log=root.thres:error")
        scenario = {"machine": {"loggp": {"L": "1us", "o": "200ns", "g": "100ns", "G": "100Gb/s"}, "nodes": 1024,
                                "topology": {"type": "fat-tree", "radix": 48, "oversubscription": 2}},
                    "workload": {"type": "collective", "operation": "allreduce", "algorithm": "ring", "size": "1MiB"}}
        return self.race(peer, {f"smpi, {name}": scenario | {"engine": name} for name in ("native", "simgrid")})

    def htsim(self) -> Iterator[str]:
        order = random.Random(1).sample(range(1024), 1024)
        flows = [f"{node}->{order[place - 1]} id {place + 1} start 0 size 2000000" for place, node in enumerate(order)]
        Path("a.cm").write_text("\n".join(["Nodes 1024", "Connections 1024", *flows, ""]))
        peer = partial(timed, self.arguments.htsim, "-tm", "a.cm", "-sender_cc_only", "-end", 400, "-paths", 128)
        scenario = {"extends": str(HERE.parents[1] / "scenarios/examples/htsim.json"), "workload": {"file": "a.cm"}}
        theirs, one, two = self.in_turns(peer, *(partial(self.hopcast, scenario, threads) for threads in (1, 2)))
        last = max(map(float, re.findall(r"finished at ([\d.]+)", theirs.output)))
        yield (f"htsim: peer {theirs.seconds:.2f} s and {theirs.peak_bytes >> 20} MiB; Hopcast {one.seconds:.3f} s and "
               f"{one.peak_bytes >> 20} MiB, ratio {theirs.seconds / one.seconds:.1f}; on two threads "
               f"{two.seconds:.3f} s, ratio {theirs.seconds / two.seconds:.1f}; "
               f"they predict {last:.1f} and {one.row()['time_us']:.1f} us")

    def million(self) -> Iterator[str]:
        for name, extra in ("quiet", QUIET), ("with noise", NOISE):
            runs = self.in_turns(*(partial(self.hopcast, allreduce(nodes) | extra) for nodes in (1 << 14, 1 << 20)))
            small, large = (run.seconds / run.row()["messages"] * 1e9 for run in runs)
            yield (f"million, {name}: {runs[1].seconds:.1f} s and {runs[1].peak_bytes / 2 ** 30:.2f} GiB; "
                   f"{large:.0f} ns a message against {small:.0f} ns at 16,384 ranks, ratio {large / small:.1f}")

    def gpus(self) -> Iterator[str]:
        jobs = {"allreduce of 1 GiB on 4,096 GPUs": on_h100(512, {"type": "collective", "operation": "allreduce",
                                                                  "size": "1GiB"}),
                "step of Llama 3 70B on 1,024 GPUs": on_h100(128, {"type": "training", "model": "llama3-70b",
                                                                   "tensor": 8, "pipeline": 4, "batch": 512})}
        million, *runs = self.in_turns(*(partial(self.hopcast, each) for each in (allreduce(1 << 20), *jobs.values())))
        for name, run in zip(jobs, runs):
            yield (f"{name}: {run.seconds:.1f} s and {run.peak_bytes / 2 ** 30:.2f} GiB; "
                   f"{run.seconds / million.seconds:.2f} times the {million.seconds:.1f} s of million")

    def threads(self) -> Iterator[str]:
        one, two = self.in_turns(*(partial(self.hopcast, allreduce(1 << 18) | NOISE, threads) for threads in (1, 2)))
        yield f"threads: one {one.seconds:.2f} s, two {two.seconds:.2f} s, ratio {one.seconds / two.seconds:.2f}"

    def largest(self) -> Iterator[str]:
        run = self.hopcast(allreduce(1 << 24), 2)
        yield f"largest: {run.seconds:.0f} s on two threads, and {run.peak_bytes / 2 ** 30:.1f} GiB"


CASES = {"dissemination": Bench.dissemination, "ring-shift": Bench.ring_shift, "alltoall": Bench.alltoall,
         "goal": Bench.goal, "smpi": Bench.smpi, "million": Bench.million, "gpus": Bench.gpus,
         "threads": Bench.threads, "htsim": Bench.htsim, "largest": Bench.largest}


def absolute(text: str) -> Path:
    return Path(text).absolute()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE",
                        help=f"of {', '.join(CASES)}; by default all but the last two")
    parser.add_argument("--loggopsim", type=absolute, help="the program or its folder, with txt2bin")
    parser.add_argument("--htsim", type=absolute, default="htsim_uec", help="uet-htsim's program htsim_uec")
    parser.add_argument("--hopcast", type=absolute, default=HERE.parents[1] / "build/bin/hopcast")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    arguments.cases = arguments.cases or list(CASES)[:-2]
    if arguments.repeats < 1 or set(arguments.cases) - set(CASES):
        parser.error(f"it takes at least one repeat, and cases among {', '.join(CASES)}")
    programs = [arguments.hopcast, *(["smpicc", "smpirun"] if "smpi" in arguments.cases else [])]
    programs += [arguments.htsim] if "htsim" in arguments.cases else []
    if set(arguments.cases) - {"smpi", "million", "gpus", "threads", "htsim", "largest"}:
        if arguments.loggopsim is None:
            parser.error("these cases need --loggopsim")
        arguments.loggopsim = arguments.loggopsim if arguments.loggopsim.is_dir() else arguments.loggopsim.parent
        programs += [arguments.loggopsim / name for name in ("LogGOPSim", "txt2bin")]
    for program in programs:
        if shutil.which(program) is None:
            parser.error(f"there is no program {program}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for case in arguments.cases:
            for line in CASES[case](Bench(arguments)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
