"""Input past a limit is refused by that limit's name, in a process that may have little memory."""

import json
import resource
import subprocess

import pytest

from support import BIN, LOGGP, PING_PONG, collective, command, write

GIB = 1 << 30
WAN = {"latency": "1ms", "bandwidth": "1GB/s"}
DEEP = "[" * 200_000 + "]" * 200_000


def refusal(folder, *arguments):
    return command(*arguments, status=2, cwd=folder,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB))).stderr


def on(**machine):
    return PING_PONG | {"machine": {"loggp": LOGGP, **machine}}


def loop(steps):
    return {"type": "loop", "times": 1_000_000, "steps": [steps]}


@pytest.mark.parametrize("scenario, limit", [
    (on(nodes=4096, ranks_per_node=4097), "16777216"),
    (on(nodes=1 << 22, rails=16), "33554432"),
    (on(nodes=512, sites=256, wan=WAN, topology={"type": "torus", "dimensions": [100, 100, 100]}), "67108864"),
    (on(hosts="node[0-4000000],node[0-4000000]"), "4194304"),
    (PING_PONG | {"sweep": {"seed": "1:1001:1", "workload.size": "1:1000:1"}}, "1000000"),
    (PING_PONG | {"sweep": {"seed": "1:1e15:1"}}, "1000000"),
    (PING_PONG | {"workload": {"type": "program", "steps": [loop(loop({"type": "compute", "time": 0}))]}}, "1e+10"),
    (collective("alltoall", 8192, algorithm="linear"), "33554432"),
    (collective("allgather", 16384, algorithm="direct", ports=4096), "33554432"),
    (on(transport="tcp", tcp_window="1TiB") | {"mpi": {"fragment": "1KiB"},
                                               "workload": {"type": "ping-pong", "size": "1TiB"}}, "33554432"),
    (on(loggp=LOGGP | {"L": "2000h"}), "106 days"),
    (on(loggp=LOGGP | {"L": "2000h"}) | {"engine": "simgrid"}, "106 days"),
])
def test_a_scenario(tmp_path, scenario, limit):
    assert limit in refusal(tmp_path, "run", write(tmp_path / "a.json", scenario))


@pytest.mark.parametrize("verb, text, limit", [
    ("run", '{"workload": %s}' % DEEP, "32 deep"),
    ("validate", '{"workload": {}, "x": %s, "y": 1, "z": 2, "u": 3}' % DEEP, "32 deep"),
    ("validate", json.dumps({f"k{index}": 0 for index in range(80_000)}), "1000 keys"),
    ("merge", '{"journal":1,"scenario":%s,"a":1,"b":2}\n' % DEEP, "no journal"),
    ("topology", "".join(f"SwitchName={name} Nodes={name}[1-4194304]\n" for name in "abc"), "8388608"),
    ("topology", "graph { {%s} -- {%s} }" % tuple(" ".join(f"{side}{index}" for index in range(1500)) for side in "ab"),
     "2097152"),
], ids=range(6))
def test_a_short_file_that_asks_for_much(tmp_path, verb, text, limit):
    (tmp_path / "file").write_text(text)
    assert limit in refusal(tmp_path, verb, "file")


@pytest.mark.parametrize("arguments, size, limit", [
    (["run", "big.goal"], GIB, "16MiB"),
    (["import", "big.goal"], GIB, "256MiB"),
    (["topology", "big.goal"], GIB, "256MiB"),
    (["run", "trace.json"], 5 * GIB, "4GiB"),
    (["run", "trace.json"], 3 * GIB, "not UTF-8"),
    (["merge", "big.goal"], 5 * GIB, "no journal"),
])
def test_a_long_file(tmp_path, arguments, size, limit):
    write(tmp_path / "trace.json", PING_PONG | {"workload": {"type": "trace", "file": "big.goal"}})
    with open(tmp_path / "big.goal", "w") as file:
        file.truncate(size)
    assert limit in refusal(tmp_path, *arguments)


def test_a_chain_of_extends(tmp_path):
    write(tmp_path / "1.json", PING_PONG)
    for length in range(2, 18):
        write(tmp_path / f"{length}.json", {"extends": f"{length - 1}.json"})
    command("run", tmp_path / "16.json")
    assert "16 files" in refusal(tmp_path, "run", "17.json")


@pytest.mark.parametrize("scenario, words", [
    (on(nodes=1 << 17, ranks_per_node=128), "16777216 ranks would take at least"),
    (collective("alltoall", 4096, algorithm="linear"), "4096 ranks would take about")])
def test_a_run_that_would_not_fit_in_memory_is_refused_with_its_estimate(tmp_path, scenario, words):
    write(tmp_path / "a.json", scenario)
    ended = subprocess.run([BIN / "hopcast", "run", tmp_path / "a.json"], capture_output=True, text=True,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)))
    assert ended.returncode == 2
    assert words in ended.stderr
    assert "this process can have 2.0 GiB" in ended.stderr
