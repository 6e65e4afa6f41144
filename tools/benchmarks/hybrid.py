#!/usr/bin/env python3
"""Sweeps hybrid beside in-network and the host algorithms, and prints how far it is behind the best of them."""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

TREE = {"type": "fat-tree", "radix": 16}
MACHINES: dict[str, dict[str, Any]] = {
    "hdr": {"preset": "infiniband-hdr", "nodes": 64, "topology": TREE},
    "hdr, kept trees": {
        "preset": "infiniband-hdr", "nodes": 64, "topology": TREE, "in_network": {"streaming": {"lock": "keep"}}},
    "hdr, 2 groups a switch": {"preset": "infiniband-hdr", "nodes": 64, "topology": TREE, "in_network": {"groups": 2}},
    "hdr, 3:1, 48 nodes": {"preset": "infiniband-hdr", "nodes": 48, "topology": TREE | {"oversubscription": 3}},
    "hdr, 2 rails": {"preset": "infiniband-hdr", "nodes": 64, "rails": 2, "topology": TREE},
    "hdr, 4 ranks a node": {"preset": "infiniband-hdr", "nodes": 32, "ranks_per_node": 4, "topology": TREE},
    "hdr, 12 ranks a node": {"preset": "infiniband-hdr", "nodes": 12, "ranks_per_node": 12,
                             "topology": {"type": "fat-tree", "radix": 6}},
    "edr": {"preset": "infiniband-edr", "nodes": 64, "topology": TREE},
    "ndr, 3 levels": {"preset": "infiniband-ndr", "nodes": 64, "topology": {"type": "fat-tree", "radix": 8}},
}
HOSTS = {
    "allreduce": ["default", "recursive-doubling", "rabenseifner", "ring", "reduce-bcast", "double-binary-tree",
                  "node-aware"],
    "reduce": ["default", "binomial", "rabenseifner", "node-aware"],
    "bcast": ["default", "binomial", "scatter-allgather", "node-aware"],
    "barrier": ["default", "dissemination", "node-aware"],
}


def sweep(program: Path, machine: dict[str, Any], operation: str) -> dict[str, dict[str, Any]]:
    """Each point's rows, by the algorithm that was asked for."""
    sizes = ["0B"] if operation == "barrier" else {"from": "16B", "to": "16MiB", "factor": 4}
    scenario = {
        "machine": machine,
        "workload": {"type": "collective", "operation": operation},
        "sweep": {
            "machine.in_network.coverage": [0, 0.25, 0.5, 0.75, 1],
            "workload.groups": [1, 2, 4, 8],
            "workload.grouping": ["block", "cyclic"],
            "workload.size": sizes,
            "workload.algorithm": ["hybrid", "in-network", *HOSTS[operation]],
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sweep.json")
        path.write_text(json.dumps(scenario))
        run = subprocess.run([program, "run", path, "--format", "json"], capture_output=True, text=True)
    if run.returncode != 0:
        raise SystemExit(run.stderr)
    points: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in json.loads(run.stdout)["results"]:
        algorithm = row["parameters"].pop("workload.algorithm")
        points[" ".join(f"{key.split('.')[-1]}={value}" for key, value in row["parameters"].items())][algorithm] = row
    return points


def report(name: str, points: dict[str, dict[str, Any]], listed: int) -> None:
    ratios = []
    for point, rows in points.items():
        hybrid = rows.pop("hybrid")
        _, rival = min((row["time_us"], algorithm) for algorithm, row in rows.items())
        ratios.append((hybrid["time_us"] / rows[rival]["time_us"], point, hybrid.get("tuning"), rival))
    ratios.sort(reverse=True)
    behind = [entry for entry in ratios if entry[0] > 1.05]
    print(f"{name}: {len(ratios)} points, from {ratios[-1][0]:.2f} to {ratios[0][0]:.3f} times the best other; "
          f"{len(behind)} above 1.05", flush=True)
    for ratio, point, plan, rival in behind[:listed]:
        print(f"  {ratio:.3f}  {point}: {plan}, against {rival}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hopcast", type=Path, default=Path(__file__).parents[2] / "build/bin/hopcast")
    parser.add_argument("--operation", choices=HOSTS, default="allreduce")
    parser.add_argument("--machine", choices=MACHINES, action="append", help="by default all")
    parser.add_argument("--list", type=int, default=5, help="how many of the points above 1.05 to show")
    arguments = parser.parse_args()
    for name in arguments.machine or MACHINES:
        report(name, sweep(arguments.hopcast, MACHINES[name], arguments.operation), arguments.list)


if __name__ == "__main__":
    main()
