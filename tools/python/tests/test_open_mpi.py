"""Real Open MPI runs under the rules that `tune` writes."""

import os
import subprocess

import pytest

import hopcast
from support import BIN

RANKS = 8
MACHINE = {"machine": {"preset": "infiniband-edr", "nodes": RANKS}, "workload": {"type": "collective"}}
# The monitor misses persistent sends, and Open MPI's butterfly spares a power of two of ranks our last swap.
UNCOUNTABLE = {("alltoall", "linear"), ("reduce-scatter-block", "butterfly")}
# As coll_base_functions.h numbers them.
OPERATIONS = {0: "allgather", 2: "allreduce", 3: "alltoall", 6: "barrier", 7: "bcast", 9: "gather", 11: "reduce",
              12: "reduce-scatter", 13: "reduce-scatter-block", 15: "scatter"}
COUNTS_ALL_BLOCKS = {"allgather", "alltoall", "gather", "scatter", "reduce-scatter-block"}


def mpirun(program, *arguments, rules=None, **flags):
    flags = {"pml": "ob1", "btl": "self,vader", "mpi_yield_when_idle": 1} | flags
    if rules:
        flags |= {"coll_tuned_use_dynamic_rules": 1, "coll_tuned_dynamic_rules_filename": rules}
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    return subprocess.run(["mpirun", "-n", str(RANKS), "--oversubscribe", "--timeout", "120",
                           *(word for name, value in flags.items() for word in ("--mca", name, str(value))),
                           BIN / program, *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True,
                          env=os.environ | as_root).stdout


def sent_by_open_mpi(folder, operation, size, rules=None):
    mpirun("hopcast-one-collective", operation, size, rules=rules, pml="ob1,monitoring", pml_monitoring_enable=2,
           pml_monitoring_enable_output=3, pml_monitoring_filename=folder / "sent")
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
    """Open MPI counts the bytes that each rank sends, and they must be those of the algorithm that a rule names."""
    rules = tmp_path / "rules"
    results = hopcast.tune(MACHINE | {"sweep": {"machine.nodes": [4, RANKS]}}, output=rules,
                           settings={"workload.operator": "sum"}, plain_datatypes=True)["results"]
    rows = [row for row in results if row["ranks"] == RANKS]
    differs_from_default = set()
    for before, row in zip(rows, rows[1:]):
        operation = row["operation"]
        is_alike = rule_of(before) == rule_of(row) and (before["gain"] > 1) == (row["gain"] > 1)
        if (before["operation"] != operation or operation in differs_from_default or is_alike
                or UNCOUNTABLE & {(operation, row["algorithm"]), (operation, before["algorithm"])}):
            continue
        for side in before, row:  # the rule or the library's choice changes between them
            expected = sent_by_hopcast(operation, side["size"], rule_of(side))
            assert sent_by_open_mpi(tmp_path, operation, side["size"], rules) == expected, side
            if side["gain"] > 1 and sent_by_open_mpi(tmp_path, operation, side["size"]) != expected:
                differs_from_default.add(operation)
    assert differs_from_default & {"allreduce", "bcast", "reduce"}
    assert differs_from_default & {"alltoall", "reduce-scatter-block"}  # whose sizes count all blocks
    assert differs_from_default & {"allgather", "gather", "scatter"}  # which have one rule for all sizes


def first_sizes(rules):
    """The bytes from which each rule holds, by operation and number of ranks, as Open MPI reads the file."""
    numbers = (int(word) for line in rules.splitlines() for word in line.partition("#")[0].split())
    sizes = {}
    for _ in range(next(numbers)):
        operation = OPERATIONS[next(numbers)]
        for _ in range(next(numbers)):
            least = next(numbers)
            lines = [[next(numbers) for _ in range(4)] for _ in range(next(numbers))]
            sizes |= {(operation, ranks): [line[0] for line in lines] for ranks in range(least, RANKS + 1)}
    assert not list(numbers)
    return sizes


def calls_around(sizes):
    """Each operation on each number of ranks: at 4 B, at 64 KiB, and on both sides of each rule's first size."""
    for ranks in range(RANKS, 1, -1):  # a rank that has no more calls then sleeps in MPI_Finalize
        for operation in OPERATIONS.values():
            per_element = 4 * (ranks if operation in COUNTS_ALL_BLOCKS else 1)
            firsts = {-(-size // per_element) for size in sizes.get((operation, ranks), []) if size > 0}
            for count in sorted({1, 16384} | firsts | {first - 1 for first in firsts}):
                yield operation, ranks, count


@pytest.mark.parametrize("datatypes, operator", [("any", "commutative"), ("plain", "commutative"),
                                                 ("any", "non-commutative")])
def test_every_operation_gives_the_right_data_under_the_rules(tmp_path, datatypes, operator):
    settings = {"sweep.workload.size": "8B:128KiB:x4"}
    if operator == "commutative":  # by default the rules hold for any operator
        settings["workload.operator"] = "sum"
    tuned = hopcast.tune(MACHINE, settings=settings, output=tmp_path / "rules", plain_datatypes=datatypes == "plain")
    assert {row["operation"] for row in tuned["results"]} == set(OPERATIONS.values())
    sizes = first_sizes(tuned["rules"])
    assert any(len(firsts) > 1 for firsts in sizes.values())
    calls = list(calls_around(sizes))
    checked = mpirun("hopcast-checked-collectives", datatypes, operator, *(word for call in calls for word in call),
                     rules=tmp_path / "rules")
    assert int(checked) == len(calls)
