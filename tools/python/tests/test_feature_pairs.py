"""Every pair of features, in seeded random scenarios, against bounds that physics sets.

HOPCAST_SEEDS is the number of scenarios for each pair.
"""

import itertools
import os
import random

import pytest

import hopcast

RATE = 12_500  # of a cable, in bytes a microsecond
WAN_RATE, WAN_LATENCY_US = 1_250, 200
SKEW_US = 5
CELL_US = 0.01


def gpus(scenario, draw):
    count = draw.choice([1, 2, 4])
    scenario["machine"] |= {"node": {"gpu": {"type": draw.choice(["a100", "h100", "gh200"]), "per_node": count}},
                            "ranks_per_node": count}
    scenario["mpi"]["library"] = "nccl"


def packets(scenario, draw):
    scenario["engine"] = "packet"


def threads(scenario, draw):
    """Enough ranks for the run to be divided."""
    scenario["machine"]["nodes"] = 512 // scenario["machine"]["ranks_per_node"]
    scenario["noise"] = {"skew": f"{SKEW_US}us"}
    if scenario["workload"]["type"] == "collective":
        scenario["workload"] |= {"operation": "allreduce", "size": 4 * draw.randint(1, 4096)}


def sites(scenario, draw):
    scenario["machine"] |= {"sites": 2, "wan": {"latency": f"{WAN_LATENCY_US}us", "bandwidth": f"{WAN_RATE}MB/s"}}


def rails(scenario, draw):
    scenario["machine"]["rails"] = 2
    scenario["mpi"]["striping"] = draw.choice(["bind", "even", "adaptive"])


def dragonfly(scenario, draw):
    scenario["machine"] |= {"topology": {"type": draw.choice(["dragonfly", "dragonfly-plus"])},
                            "routing": draw.choice(["minimal", "adaptive"])}


def closed_library(scenario, draw):
    scenario["mpi"].setdefault("library", draw.choice(["unknown", "cray-mpich", "intel-mpi"]))


def switches(scenario, draw):
    scenario["machine"] |= {"preset": "infiniband-hdr", "in_network": {"coverage": draw.choice([0.5, 1])}}
    scenario["mpi"]["algorithms"] = {"allreduce": draw.choice(["in-network", "hybrid"])}
    if scenario["workload"]["type"] == "collective":
        scenario["workload"]["operation"] = "allreduce"


def neighbour(scenario, draw):
    place = {"hosts": "site0/node[0-1]"} if "sites" in scenario["machine"] else {"nodes": 2}
    scenario["background"] = [{"workload": {"type": "permutation", "size": "64KiB"}, "pause": "100us", **place}]


def application(scenario, draw):
    scenario["workload"] = {"type": draw.choice(["stencil", "fft", "wavefront"]), "cells": [64, 64, 32],
                            "time_per_cell": f"{CELL_US}us", "iterations": 1}


def benchmark_loop(scenario, draw):
    scenario["workload"]["method"] = "barrier"


def sampled_interval(scenario, draw):
    scenario["uncertainty"] = {"method": "sampled"}


def resumed_sweep(scenario, draw):
    scenario["sweep"] = {"seed": [1, 2, 3]}


FEATURES = [gpus, packets, sites, rails, dragonfly, closed_library, application, switches, threads, neighbour,
            benchmark_loop, sampled_interval, resumed_sweep]


def random_scenario(features, draw):
    scenario = {
        "machine": {"preset": draw.choice(["infiniband-ndr", "ethernet-400g-roce", "slingshot-11"]),
                    "nodes": 2 * draw.randint(2, 5), "ranks_per_node": draw.choice([1, 2, 4]), "rails": 1,
                    "link": {"rate": f"{RATE}MB/s"}, "routing": draw.choice(["static", "ecmp"]),
                    "topology": {"type": "fat-tree", "radix": 8, "oversubscription": draw.choice([1, 3])}},
        "mpi": {},
        "workload": {"type": "collective", "operation": draw.choice(["allreduce", "allgather", "alltoall"]),
                     "size": 4 * round(2 ** draw.uniform(0, 15))}}
    for feature in features:
        feature(scenario, draw)
    return scenario


def least_time_us(scenario):
    """What must enter a node or a site, at the rate of its cables; or an application's computation."""
    machine, workload = scenario["machine"], scenario["workload"]
    ranks = machine["nodes"] * machine["ranks_per_node"]
    latency = WAN_LATENCY_US if "sites" in machine else 0
    if workload["type"] != "collective":
        return max(64 * 64 * 32 * CELL_US / ranks, latency)

    def entering(inside):
        blocks = {"allreduce": 1, "allgather": ranks - inside, "alltoall": inside * (ranks - inside)}
        return workload["size"] * blocks[workload["operation"]]

    into_node = entering(machine["ranks_per_node"]) / (RATE * machine["rails"])
    into_site = latency + entering(ranks // 2) / WAN_RATE if "sites" in machine else 0
    return max(into_node, into_site) - (SKEW_US if "noise" in scenario else 0)


def most_time_us(scenario, row):
    """Every message alone in turn, with a handshake, on the slowest link. A kernel starts within 100 us."""
    latency, rate = (WAN_LATENCY_US, WAN_RATE) if "sites" in scenario["machine"] else (0, RATE)
    computation = 8 * 64 * 64 * 32 * CELL_US if scenario["workload"]["type"] != "collective" else 0
    return 100 + computation + row["messages"] * 3 * (latency + 10) + 3 * row["bytes"] / rate


@pytest.mark.parametrize("seed", range(int(os.environ.get("HOPCAST_SEEDS", "1"))))
@pytest.mark.parametrize("features", itertools.combinations(FEATURES, 2),
                         ids=lambda pair: "+".join(feature.__name__ for feature in pair))
def test_a_pair_keeps_within_physical_bounds(features, seed, tmp_path):
    scenario = random_scenario(features, random.Random(f"{[each.__name__ for each in features]} {seed}"))
    rows = hopcast.run(scenario, by="link", threads=1, jobs=1)
    for row in rows:
        assert least_time_us(scenario) <= row["time_us"] <= most_time_us(scenario, row), scenario
        assert 0 < row["time_low_us"] <= row["time_us"] <= row["time_high_us"], scenario
        assert all(0 <= link["utilisation"] <= 1 for link in row["links"]), scenario
    if threads in features:
        assert hopcast.run(scenario, by="link", threads=2, jobs=1)[0]["time_us"] == rows[0]["time_us"], scenario
    if resumed_sweep in features:
        journal = tmp_path / "sweep.journal"
        hopcast.sweep(scenario, by="link", journal=journal, threads=1, jobs=1)
        journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:2]))
        assert hopcast.sweep(scenario, by="link", journal=journal, resume=True, threads=1, jobs=1) == rows, scenario
