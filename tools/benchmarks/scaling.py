#!/usr/bin/env python3
"""Times a job and one of ten times its size, under a cap on memory, to show that both grow as the work does."""

import argparse
import json
import os
import resource
import tempfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from peers import HERE, NOISE, PLAIN, Json, Run, absolute, at_distances, on_h100, timed, write_goal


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


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def chakra(scale: int) -> Json:
    """One rank's file of 100 MB times the scale. Its nodes have about 75 B, where a recorded one has 450."""
    def attribute(name: bytes, number: int) -> bytes:
        body = b"\x0a" + varint(len(name)) + name + b"\x48" + varint(number)
        return b"\x52" + varint(len(body)) + body

    name = b"\x12\x15ampere_sgemm_128x64_n"
    kernel = name + b"\x18\x04\x38\x05" + attribute(b"is_cpu_op", 0) + attribute(b"stream", 7)
    allreduce = name + b"\x18\x07" + attribute(b"comm_type", 0) + attribute(b"comm_size", 1 << 20)
    with open("a.0.et", "wb") as trace:
        trace.write(b"\x00")
        node = 1
        while trace.tell() < scale * 10 ** 8:
            before = varint(node - 1) if node > 1 else b""
            work = kernel if node % 100 else allreduce
            body = b"\x08" + varint(node) + b"\x2a" + varint(len(before)) + before + work
            trace.write(varint(len(body)) + body)
            node += 1
    return {"machine": {"preset": "dgx-h100", "nodes": 1, "ranks_per_node": 2},
            "workload": {"type": "trace", "file": "a.0.et"}}


def sweep(scale: int) -> Json:
    return {"machine": PLAIN, "workload": {"type": "ping-pong"}, "sweep": {"workload.size": f"1:{5000 * scale}:1"}}


def on_file(name: str, lines: Iterable[str], **machine: object) -> Json:
    with open(name, "w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return {"machine": PLAIN | {"topology": {"type": "file", "file": name}} | machine,
            "workload": {"type": "ring-shift", "steps": 1}}


def slurm(scale: int, spines: int = 1) -> Json:
    """A pod has 18 leaves of 18 nodes. Each of its `spines` is joined to all its leaves, and to one core."""
    pods = 21 * scale
    return on_file("a.conf", chain(
        (f"SwitchName=leaf{leaf} Nodes=n[{18 * leaf}-{18 * leaf + 17}]" for leaf in range(18 * pods)),
        (f"SwitchName=s{spine}-{pod} Switches=leaf[{18 * pod}-{18 * pod + 17}]"
         for pod in range(pods) for spine in range(spines)),
        (f"SwitchName=core{spine} Switches=s{spine}-[0-{pods - 1}]" for spine in range(spines))))


def dot(scale: int, routing: str = "balanced") -> Json:
    """The same fabric as `slurm` with four spines."""
    pods = 21 * scale
    return on_file("a.dot", chain(
        ["graph {"],
        (f"n{node} [type=host]; n{node} -- leaf{node // 18}" for node in range(18 * 18 * pods)),
        (f"leaf{leaf} -- s{spine}_{leaf // 18}" for leaf in range(18 * pods) for spine in range(4)),
        (f"s{spine}_{pod} -- core{spine}" for pod in range(pods) for spine in range(4)),
        ["}"]), routing=routing)


def program(scale: int) -> Json:
    count = 5000 * scale
    steps = [{"type": "sendrecv", "ranks": rank, "to": (rank + 1) % count, "from": (rank - 1) % count}
             for rank in range(count)]
    return {"machine": PLAIN | {"nodes": count}, "workload": {"type": "program", "steps": steps}}


def on_hdr(nodes: int, workload: Json, **machine: object) -> Json:
    return {"machine": {"preset": "infiniband-hdr", "nodes": nodes, "topology": {"type": "fat-tree"}} | machine,
            "workload": workload}


def allreduce_of(size: str, algorithm: str = "default") -> Json:
    return {"type": "collective", "operation": "allreduce", "size": size, "algorithm": algorithm}


def application(kind: str, scale: int) -> Json:
    return on_hdr(64 * scale, {"type": kind, "cells": [512, 512, 512], "weak_from": 2048}, ranks_per_node=32)


def repeated_logs(scale: int) -> Json:
    logs = HERE.parents[1] / "scenarios/examples/logs"
    for name in "osu_latency.log", "osu_bw.log":
        Path(name).write_text((logs / name).read_text() * 100 * scale)
    return {"machine": {"preset": "infiniband-hdr"}, "calibrate": [{"file": "osu_latency.log", "nodes": 2}],
            "predict": [{"file": "osu_bw.log", "nodes": 2}]}


# Each case has a command, and a scenario for each scale.
CASES: dict[str, tuple[str, Callable[[int], Json]]] = {
    "ranks": ("run", ranks),
    "noise": ("run", lambda scale: ranks(scale) | NOISE),
    "goal": ("run", goal),
    "actions": ("run", actions),
    "chakra": ("run", chakra),
    "sweep": ("run", sweep),
    "slurm-tree": ("run", slurm),
    "slurm-spines": ("run", lambda scale: slurm(scale, spines=4)),
    "slurm-topology": ("topology", slurm),
    "dot": ("run", dot),
    "dot-ecmp": ("run", lambda scale: dot(scale, "ecmp")),
    "dot-topology": ("topology", dot),
    "program": ("run", program),
    "stencil": ("run", lambda scale: application("stencil", scale)),
    "fft": ("run", lambda scale: application("fft", scale)),
    "wavefront": ("run", lambda scale: application("wavefront", scale)),
    "one-sided": ("run", lambda scale: on_hdr(1000 * scale, {"type": "halo", "sync": "pscw"})),
    "sites": ("run", lambda scale: on_hdr(1024 * scale, allreduce_of("1MiB", "wide-area"), sites=4,
                                          wan={"latency": "5ms", "bandwidth": "10Gb/s"})),
    "hybrid": ("run", lambda scale: on_hdr(200 * scale, allreduce_of("1MiB", "hybrid"))),
    "packets": ("run", lambda scale: on_hdr(256 * scale, {"type": "permutation", "size": "1MiB"})
                | {"engine": "packet"}),
    "nccl": ("run", lambda scale: on_h100(32 * scale, allreduce_of("1GiB"))),
    "training": ("run", lambda scale: on_h100(16 * scale, {"type": "training", "model": "llama3-70b", "tensor": 8,
                                                           "pipeline": 4, "batch": 64 * scale})),
    "explain": ("explain", lambda scale: on_hdr(256 * scale, allreduce_of("64KiB", "recursive-doubling"))),
    "validate": ("validate", repeated_logs)}


def median_run(hopcast: Path, command: str, scenario: Json, repeats: int) -> Run:
    Path("a.json").write_text(json.dumps(scenario))
    flags = ["-j", "1", "--threads", "1"] if command == "run" else []
    runs = [timed(hopcast, command, "a.json", *flags, "-o", "a.csv") for _ in range(repeats)]
    return sorted(runs, key=lambda run: run.cpu_seconds)[(repeats - 1) // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hopcast", type=absolute, default=HERE.parents[1] / "build/bin/hopcast")
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--memory", type=int, default=4, metavar="GIB", help="the cap on each run's address space")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)}")
    resource.setrlimit(resource.RLIMIT_AS, (arguments.memory << 30,) * 2)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.cases or CASES:
            command, case = CASES[name]
            small, large = (median_run(arguments.hopcast, command, case(scale), arguments.repeats) for scale in (1, 10))
            print(f"{name}: {small.cpu_seconds:.3f} to {large.cpu_seconds:.3f} s of CPU, "
                  f"ratio {large.cpu_seconds / small.cpu_seconds:.1f}; "
                  f"{small.peak_bytes >> 20} to {large.peak_bytes >> 20} MiB, "
                  f"ratio {large.peak_bytes / small.peak_bytes:.1f}", flush=True)


if __name__ == "__main__":
    main()
