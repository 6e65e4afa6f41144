"""Open MPI counts the bytes that each rank sends, and they must be those of the algorithm that a rule names."""

import os
import subprocess

import hopcast
from support import BIN

RANKS = 8
MACHINE = {"machine": {"preset": "infiniband-edr", "nodes": RANKS}, "workload": {"type": "collective"}}
# The monitor misses persistent sends, and Open MPI's butterfly spares a power of two of ranks our last swap.
UNCOUNTABLE = {("alltoall", "linear"), ("reduce-scatter-block", "butterfly")}


def sent_by_open_mpi(folder, operation, size, rules=None):
    flags = {"pml": "ob1,monitoring", "btl": "self,vader", "mpi_yield_when_idle": 1, "pml_monitoring_enable": 2,
             "pml_monitoring_enable_output": 3, "pml_monitoring_filename": folder / "sent"}
    if rules:
        flags |= {"coll_tuned_use_dynamic_rules": 1, "coll_tuned_dynamic_rules_filename": rules}
    subprocess.run(["mpirun", "-n", str(RANKS), "--oversubscribe",
                    *(word for name, value in flags.items() for word in ("--mca", name, str(value))),
                    BIN / "hopcast-one-collective", operation, str(size)],
                   env=os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}, check=True)
    totals = []
    for rank in range(RANKS):
        peers = [line.split() for line in (folder / f"sent.{rank}.prof").read_text().splitlines() if line[:2] == "I\t"]
        totals.append((sum(int(peer[5]) for peer in peers), sum(int(peer[3]) for peer in peers)))
    return totals


def sent_by_hopcast(operation, size, rule=None):
    settings = {"workload.operation": operation, "workload.size": size, f"mpi.rules.{operation}": rule}
    [row] = hopcast.run(MACHINE, settings=settings, by="rank")
    return [(rank["messages"], rank["bytes"]) for rank in row["ranks"]]


def rule_of(row):
    tuning = dict(word.split("=") for word in row.get("tuning", "").split() if "=" in word)
    return {"algorithm": row["algorithm"], **tuning}


def test_open_mpi_loads_and_obeys_the_rules(tmp_path):
    rules = tmp_path / "rules"
    results = hopcast.tune(MACHINE | {"sweep": {"machine.nodes": [4, RANKS]}}, output=rules)["results"]
    rows = [row for row in results if row["ranks"] == RANKS]
    differs_from_default = set()
    for before, row in zip(rows, rows[1:]):
        operation = row["operation"]
        if (before["operation"] != operation or operation in differs_from_default or rule_of(before) == rule_of(row)
                or UNCOUNTABLE & {(operation, row["algorithm"]), (operation, before["algorithm"])}):
            continue
        for side in before, row:  # a rule begins at the second
            expected = sent_by_hopcast(operation, side["size"], rule_of(side))
            assert sent_by_open_mpi(tmp_path, operation, side["size"], rules) == expected, side
            if side["gain"] > 1 and sent_by_open_mpi(tmp_path, operation, side["size"]) != expected:
                differs_from_default.add(operation)
    assert differs_from_default & {"allreduce", "bcast", "reduce"}
    assert differs_from_default & {"allgather", "alltoall", "gather", "scatter"}  # whose sizes count all blocks
