import json
import os
import signal
import threading
import tomllib

import numpy
import pandas
import pytest
from pytest import approx

import hopcast
from support import ENDLESS, LOGGP, PING_PONG, SOURCE, STUDY, collective, command, ping_pong_us, write


def test_a_dict_a_path_and_the_command_give_one_row(tmp_path):
    path = write(tmp_path / "a.json", PING_PONG)
    rows = hopcast.run(PING_PONG)
    assert rows[0]["time_us"] == approx(ping_pong_us(8))
    assert rows == hopcast.run(path) == hopcast.run(str(path))
    assert rows == json.loads(command("run", path, "--format", "json").stdout)["results"]


def test_rows_make_a_data_frame_with_a_column_for_each_key():
    rows = hopcast.sweep(PING_PONG, {"workload.size": numpy.geomspace(1, 4, 3), "seed": range(2)},
                         baseline={"workload.size": numpy.int64(4)})
    frame = pandas.DataFrame(rows).query("seed == 1").set_index("workload.size")
    assert frame.time_us.to_dict() == approx({size: ping_pong_us(size) for size in (1, 2, 4)})
    assert frame.speedup[1] == approx(ping_pong_us(4) / ping_pong_us(1))


def test_swept_rates_keep_their_kind_of_unit_and_become_numbers():
    rates = [row["machine.link.rate"] for row in hopcast.sweep(PING_PONG, {"machine.link.rate": "800Gb/s:2Tb/s:x2"})]
    assert all(rate.endswith("/s") for rate in rates)
    assert list(map(hopcast.bytes_per_second, rates)) == approx([1e11, 2e11])
    assert hopcast.microseconds("500ns") == 0.5


def test_a_tuple_of_keys_varies_together():
    rows = hopcast.sweep(PING_PONG, {("machine.loggp.L", "workload.size"): [("900ns", 1), ("1.9us", 1001)]})
    assert [row["time_us"] for row in rows] == approx([1.3, 3.3])


@pytest.mark.parametrize("action, error, words", [
    (lambda: hopcast.run(PING_PONG, settings={"machine.ndoes": 4}), hopcast.InputError, "machine.nodes"),
    (lambda: hopcast.run("absent.json"), ValueError, "absent.json"),
    (lambda: hopcast.run(5), TypeError, "a dict or a path"),
    (lambda: hopcast.run(PING_PONG | {"seed": float("nan")}), hopcast.InputError, "range"),
    (lambda: hopcast.run(PING_PONG | {"seed": {1, 2}}), hopcast.InputError, "set"),
    (lambda: hopcast.run(PING_PONG, jobs=0), hopcast.InputError, "jobs"),
    (lambda: hopcast.run(PING_PONG | {"sweep": {"workload.peer": [1, 7]}}), hopcast.InputError, "peer=7"),
    (lambda: hopcast.sweep(PING_PONG, {"seed": range(10 ** 12)}), hopcast.InputError, "more than"),
    (lambda: hopcast.sweep(PING_PONG, {("seed", "repetitions"): [(1, 2), (3,)]}), hopcast.InputError, "tuple of 2"),
    (lambda: hopcast.sweep(PING_PONG, {"seed": [1]}, settings={"Seed": 2}), hopcast.InputError, "seed is given twice"),
    (lambda: hopcast.run(PING_PONG, baseline="seed=1"), TypeError, "a dict"),
    (lambda: hopcast.sweep(PING_PONG, resume=True), hopcast.InputError, "journal"),
])
def test_bad_input_names_its_cause(action, error, words):
    with pytest.raises(error, match=words):
        action()


def test_a_deadlock_is_raised_by_run_and_is_a_row_of_sweep(tmp_path):
    (tmp_path / "ring.goal").write_text(
        "num_ranks 2\n" + "".join(f"rank {r} {{\ns: send 9b to {1 - r}\nr: recv 9b from {1 - r}\nr requires s\n}}\n"
                                  for r in (0, 1)))
    scenario = {"machine": {"loggp": LOGGP}, "workload": {"type": "trace", "file": tmp_path / "ring.goal"}}
    with pytest.raises(hopcast.Deadlock, match="eager limit"):
        hopcast.run(scenario, settings={"mpi.eager_limit": 8})
    with pytest.warns(hopcast.FailedPoints, match="1 of 2"):
        stuck, done = hopcast.sweep(scenario, {"mpi.eager_limit": [8, 9]})
    assert "eager limit" in stuck["error"] and "time_us" not in stuck
    assert done["messages"] == 2


@pytest.mark.parametrize("call", [
    lambda: hopcast.run(ENDLESS),
    lambda: hopcast.run(ENDLESS | {"engine": "simgrid"}),
    lambda: hopcast.sweep(ENDLESS, {"seed": [1, 2, 3]}, jobs=2),
    lambda: hopcast.explain(ENDLESS),
])
def test_other_threads_run_meanwhile_and_ctrl_c_ends_the_call(call):
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    assert hopcast.run(PING_PONG)[0]["messages"] == 2


def test_journals_of_shards_merge(tmp_path):
    over = {"workload.size": "1:9:1"}
    for index in range(2):
        hopcast.sweep(PING_PONG, over, shard=(index, 2), journal=tmp_path / f"{index}.journal")
    assert hopcast.merge(tmp_path.glob("*.journal")) == hopcast.sweep(PING_PONG, over)
    with pytest.raises(hopcast.InputError, match="seed has changed"):
        hopcast.sweep(PING_PONG | {"seed": 5}, over, journal=tmp_path / "0.journal", resume=True)


def test_explain_gives_the_parts_of_the_time():
    [row] = hopcast.explain(PING_PONG, settings={"workload.size": 1})
    assert sum(row["critical_path"].values()) == approx(1.3)
    assert row["sensitivity"]["L"]["slope"] == approx(1)


def test_a_calibrated_machine_is_a_scenario_and_validates(tmp_path):
    log = tmp_path / "ping-pong.csv"
    log.write_text("benchmark,algorithm,nodes,ranks_per_node,size_bytes,statistic,time_us\n" + "".join(
        f"ping-pong,,2,1,{2 ** power},max,{ping_pong_us(2 ** power)}\n" for power in range(13)))
    fit = hopcast.calibrate(log, preset="infiniband-edr", output=tmp_path / "machine.json")
    [row] = hopcast.run(fit["machine"] | {"workload": {"type": "ping-pong", "size": 3000}})
    assert row["time_us"] == approx(ping_pong_us(3000), rel=0.02)
    for machine in fit["machine"], tmp_path / "machine.json":
        assert hopcast.validate([log], against=machine)["summary"]["median_error"] < 0.02


def test_each_log_can_describe_its_own_job(tmp_path):
    logs = [tmp_path / "across.log", tmp_path / "within.log"]
    for log in logs:
        log.write_text("# OSU MPI Latency Test v7.5\n# Size Latency (us)\n8 1.50\n")
    result = hopcast.validate([logs[0], {"file": logs[1], "nodes": 1}], nodes=2, against="infiniband-edr")
    assert [(point["nodes"], point["ranks_per_node"]) for point in result["points"]] == [(2, 1), (1, 2)]


def test_a_study_may_be_a_dict():
    predict = [{"file": STUDY / "tcp.csv", "benchmark": "barrier"}]
    result = hopcast.validate({"machine": {"loggp": LOGGP}, "predict": predict})
    assert set(pandas.DataFrame(result["points"]).benchmark) == {"barrier"}


def test_tune_writes_the_rules_that_it_returns(tmp_path):
    result = hopcast.tune(collective("barrier", 8), output=tmp_path / "rules")
    assert [row["ranks"] for row in result["results"]] == [2, 3, 4, 5, 8]
    assert (tmp_path / "rules").read_text() == result["rules"]


def test_the_package_has_the_version_of_the_build():
    assert tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]["version"] == hopcast.__version__
