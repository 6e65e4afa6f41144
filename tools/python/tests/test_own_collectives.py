import json
import os
import runpy
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import distributed
import pytest
from pytest import approx

import hopcast
from support import LOGGP, PING_PONG, SOURCE, collective, command, ping_pong_us, write

runpy.run_path(str(SOURCE / "tools/examples/own_collective.py"))


@hopcast.collective("bcast", segment=0)
async def relay(comm, call):
    """For root 0."""
    if comm.rank > 0:
        await comm.recv(call.output, comm.rank - 1)
    await comm.compute(call.segment)
    if comm.rank + 1 < comm.size:
        await comm.send(call.output, comm.rank + 1)


@hopcast.collective("alltoallv")
async def all_at_once(comm, call):
    await comm.copy(call.input_block(comm.rank), call.output_block(comm.rank))
    peers = [peer for peer in range(comm.size) if peer != comm.rank]
    await comm.wait([comm.irecv(call.output_block(peer), peer) for peer in peers]
                    + [comm.isend(call.input_block(peer), peer) for peer in peers])


def trace_of(tmp_path, call):
    (tmp_path / "trace.txt").write_text("".join(f"{r} init\n{r} {call}\n{r} finalize\n" for r in range(4)))
    return {"machine": {"loggp": LOGGP}, "workload": {"type": "trace", "file": str(tmp_path / "trace.txt")}}


@pytest.mark.parametrize("engine", ["native", "simgrid"])
def test_it_runs_in_a_sweep(engine):
    rows = hopcast.sweep(collective("bcast", 2, algorithm="Relay", size=101) | {"engine": engine},
                         {"workload.segment": [0, 2], "machine.nodes": range(2, 8)}, jobs=2)
    hops = [(row["machine.nodes"] - 1) * ping_pong_us(101) + row["machine.nodes"] * row["workload.segment"]
            for row in rows]
    assert [row["time_us"] for row in rows] == approx(hops, rel=1e-3)


def test_it_runs_in_a_replay(tmp_path):
    [row] = hopcast.run(trace_of(tmp_path, "bcast 101 0 2"), settings={"mpi.algorithms.bcast": "relay"})
    assert (row["algorithm"], row["time_us"]) == ("relay", approx(3 * ping_pong_us(101)))


def test_the_checker_proves_the_right_ones():
    ring = collective("allreduce", 2, algorithm="two-way-ring")
    assert len(hopcast.verify(ring | {"sweep": {"machine.nodes": range(1, 8), "workload.size": [4, 1000]}})) == 14
    assert hopcast.verify(collective("alltoallv", 3, algorithm="all-at-once", sizes=[1, 5, 0]))


def test_the_checker_finds_a_wrong_one():
    with pytest.raises(hopcast.WrongResult):
        hopcast.verify(collective("bcast", 3, algorithm="relay", root=1))


async def forgets_await(comm, call):
    comm.send(call.output, 0)


async def forgets_wait(comm, call):
    comm.isend(call.output, 0)


async def names_a_stranger(comm, call):
    await comm.send(call.output, comm.size)


async def reads_past_the_end(comm, call):
    call.output.sub(1, call.output.size)


async def divides_by_zero(comm, call):
    await comm.compute(1 / 0)


async def waits_for_ever(comm, call):
    await comm.recv(call.output, 0)


@pytest.mark.parametrize("function, error, words", [
    (forgets_await, hopcast.InputError, r"send\(\) lacks its await"),
    (forgets_wait, hopcast.InputError, "without waiting"),
    (names_a_stranger, hopcast.InputError, "the ranks are 0 to 1"),
    (reads_past_the_end, hopcast.InputError, "not within"),
    (divides_by_zero, ZeroDivisionError, "division"),
    (waits_for_ever, hopcast.Deadlock, "waits to receive"),
])
def test_a_slip_is_an_error_and_never_a_time(function, error, words):
    hopcast.collective("bcast", "slip")(function)
    with pytest.raises(error, match=words):
        hopcast.run(collective("bcast", 2, algorithm="slip"))
    with pytest.warns(hopcast.FailedPoints, match=words):
        rows = hopcast.sweep(collective("bcast", 2), {"workload.algorithm": ["slip", "linear"]})
    assert ["time_us" in row for row in rows] == [False, True]


@pytest.mark.parametrize("call", [hopcast.run, hopcast.sweep])
def test_ctrl_c_ends_a_loop_that_never_awaits(call):
    @hopcast.collective("bcast")
    async def spins(comm, call):
        while True:
            pass

    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        call(collective("bcast", 2, algorithm="spins"))


@pytest.mark.parametrize("operation, name, words", [
    ("bcast", "binomial", "built-in"), ("bcast", "default", "built-in"), ("bcast", "=x", "lower-case"),
    ("broadcast", "mine", "no operation"),
])
def test_a_bad_name_is_refused(operation, name, words):
    with pytest.raises(hopcast.InputError, match=words):
        hopcast.collective(operation, name)(relay)


def test_the_example_in_cpp_runs_in_a_sweep_the_checker_and_a_replay(tmp_path):
    def own(*arguments):
        return command(*arguments, "--format", "json", program="my-hopcast")

    scenario = write(tmp_path / "a.json", collective("bcast", 2, algorithm="two-hops", size=1))
    rows = json.loads(own("run", scenario, "--sweep", "machine.nodes=2,4", "--set", "workload.radix=2").stdout)
    assert [row["time_us"] for row in rows["results"]] == approx([1.3, 2.6])
    checked = own("check", scenario, "--verify", "--sweep", "machine.nodes=2:11:1", "--set", "workload.root=1")
    assert checked.stderr.count("two-hops is correct") == 10
    replay = own("run", write(scenario, trace_of(tmp_path, "bcast 1 0 2")), "--set", "mpi.algorithms.bcast=two-hops")
    assert json.loads(replay.stdout)["results"][0]["algorithm"] == "two-hops"


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_a_pool_gives_the_same_rows(pool):
    over = {"workload.algorithm": ["relay", "binomial"], "machine.nodes": range(2, 9)}
    with pool(2) as executor:
        rows = hopcast.sweep(collective("bcast", 2), over, executor=executor)
    assert rows == hopcast.sweep(collective("bcast", 2), over)


def test_a_journal_and_a_pool_notice_a_changed_function(tmp_path):
    def define(time):
        exec(f"async def edited(comm, call):\n    await comm.compute({time})", globals())
        hopcast.collective("barrier")(globals()["edited"])

    scenario = collective("barrier", 2, algorithm="edited")
    define(1)
    with ProcessPoolExecutor(1) as executor:
        assert hopcast.sweep(scenario, executor=executor, journal=tmp_path / "j")[0]["time_us"] == 1
        define(100)
        with pytest.raises(hopcast.Error, match="an earlier edited"):
            hopcast.sweep(scenario, executor=executor)
    with pytest.raises(hopcast.InputError, match="barrier edited has changed"):
        hopcast.sweep(scenario, journal=tmp_path / "j", resume=True)


def test_dask_workers_get_the_scenario_and_the_collective(tmp_path):
    @hopcast.collective("barrier")
    async def tells_its_process(comm, call):
        await comm.compute(os.getpid())

    base = write(tmp_path / "base.json", PING_PONG)
    over = {"workload.peer": [1, 7], "workload.size": range(1, 30)}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1",
                                  dashboard_address=None, local_directory=str(tmp_path),
                                  scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False}) as cluster:
        with distributed.Client(cluster) as client, pytest.warns(hopcast.FailedPoints):
            spread = hopcast.sweep({"extends": base}, over, executor=client.get_executor(), journal=tmp_path / "j")
            assert spread == hopcast.sweep(PING_PONG, over) == hopcast.merge(tmp_path / "j")
            rows = hopcast.sweep(collective("barrier", 2, algorithm="tells-its-process"), {"seed": range(200)},
                                 executor=client)
            assert {row["time_us"] for row in rows} == set(client.run(os.getpid).values())
