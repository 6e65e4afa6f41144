"""No output replaces a file that the command reads, and none is lost with a closed pipe."""

import os
import shlex
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

import hopcast
from support import BIN, PING_PONG, SOURCE, STUDY, command, write

TWO_TRACES = "run trace.json --sweep workload.file=a.list,b.list -j 2"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    """Fills the current folder with inputs, which must outlast the test unchanged."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STUDY, tmp_path, dirs_exist_ok=True)
    for name in "own-cluster.json", "two-racks.dot", "overlap.goal":
        shutil.copy(SOURCE / "scenarios/examples" / name, name)
    write(Path("base.json"), {"machine": {"preset": "ethernet-100g-tcp"}})
    write(Path("machine.json"), {"extends": "base.json"})
    write(Path("ping-pong.json"), PING_PONG)
    write(Path("sweep.old"), PING_PONG)
    write(Path("trace.json"), {"extends": "base.json", "workload": {"type": "trace", "file": "a.list"}})
    for trace in "ab":
        Path(f"{trace}.list").write_text(f"{trace}0.txt\n{trace}1.txt\n")
        Path(f"{trace}0.txt").write_text("0 init\n0 send 1 0 100\n0 finalize\n")
        Path(f"{trace}1.txt").write_text("1 init\n1 recv 0 0 100\n1 finalize\n")
    Path("symbolic").symlink_to("a1.txt")
    Path("hard").hardlink_to("a1.txt")
    Path("folder").symlink_to(".")
    before = {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
    yield
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize("line, name", [
    ("validate study.json -o tcp.csv", "tcp.csv"),
    ("validate study.json --report study.json", "study.json"),
    ("calibrate study.json -o shared-memory.csv", "shared-memory.csv"),
    ("calibrate tcp.csv --report tcp.csv", "tcp.csv"),
    ("import study.json -o tcp.csv", "tcp.csv"),
    ("validate tcp.csv --against machine.json -o base.json", "base.json"),
    ("validate tcp.csv --against own-cluster.json -o two-racks.dot", "two-racks.dot"),
    ("validate trace.json --measured b.list -o b.list", "b.list"),
    ("run own-cluster.json -o two-racks.dot", "two-racks.dot"),
    ("topology two-racks.dot -o two-racks.dot", "two-racks.dot"),
    ("tune machine.json -o base.json", "base.json"),
    ("run trace.json --set workload.file=overlap.goal -o overlap.goal", "overlap.goal"),
    ("run trace.json -o a1.txt", "a1.txt"),
    ("run trace.json -o symbolic", "a1.txt"),
    ("run trace.json -o hard", "a1.txt"),
    ("run trace.json -o folder/a1.txt", "a1.txt"),
    ("run trace.json --timeline a1.txt", "a1.txt"),
    ("run trace.json --journal a.list", "a.list"),
    ("explain trace.json --report a1.txt", "a1.txt"),
    ("check trace.json -o a1.txt", "a1.txt"),
    ("topology trace.json -o a1.txt", "a1.txt"),
    (f"{TWO_TRACES} --shard 1/2 -o b1.txt", "b1.txt"),
    (f"{TWO_TRACES} -o b1.txt", "b1.txt"),
    (f"{TWO_TRACES} --set engine=simgrid --report b1.txt", "b1.txt"),
])
def test_a_command_refuses_to_replace_an_input(line, name):
    assert f"would overwrite {name}" in command(*line.split(), status=2).stderr


def test_a_command_refuses_to_replace_a_part_of_an_otf2_trace():
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    subprocess.run(["mpirun", "-n", "2", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
                    "-x", f"LD_PRELOAD={BIN.parent}/lib/libhopcast-trace.so", BIN / "hopcast-one-collective",
                    "bcast", "8"], env=os.environ | as_root, check=True)
    parts = [part for part in Path("hopcast-trace").rglob("*") if part.is_file()]
    assert {part.suffix for part in parts} == {".otf2", ".def", ".evt"}
    run = "run", "trace.json", "--set", "workload.file=hopcast-trace", "-o"
    for part in parts:
        assert f"would overwrite {part}" in command(*run, part, status=2).stderr
    for _ in range(2):  # a file beside the parts is none of them
        command(*run, "hopcast-trace/result.csv")


def test_a_journal_replaces_no_input_and_no_other_output():
    command("run", "sweep.old", "--journal", "sweep")
    assert "would overwrite sweep.old" in command("run", "sweep.old", "--journal", "sweep", status=2).stderr
    assert "are one file" in command(*TWO_TRACES.split(), "-o", "rows", "--report", "rows.journal", status=2).stderr
    assert "are one file" in command("run", "ping-pong.json", "--journal", "sweep", "--report", "sweep.old",
                                     status=2).stderr


@pytest.mark.parametrize("call", [
    lambda: hopcast.run("trace.json", report="hard"),
    lambda: hopcast.explain("trace.json", report="a1.txt"),
    lambda: hopcast.tune("machine.json", output="base.json"),
    lambda: hopcast.calibrate("study.json", output="tcp.csv"),
    lambda: hopcast.calibrate({"calibrate": [{"file": "tcp.csv"}]}, report="tcp.csv"),
    lambda: hopcast.validate("tcp.csv", against={"extends": "machine.json"}, report="base.json"),
    lambda: hopcast.sweep("trace.json", {"workload.file": ["a.list", "b.list"]}, report="b1.txt", jobs=2),
    lambda: hopcast.sweep("trace.json", {"workload.file": ["a.list", "b.list"]}, journal="b.list"),
])
@pytest.mark.filterwarnings("ignore::hopcast.FailedPoints")
def test_a_function_refuses_to_replace_an_input(call):
    with pytest.raises(hopcast.InputError, match="would overwrite"):
        call()


def test_a_sweep_refuses_to_replace_what_only_its_executor_reads():
    with ProcessPoolExecutor(1) as executor, pytest.raises(hopcast.InputError, match="would overwrite .*b1.txt"):
        hopcast.sweep("trace.json", {"workload.file": ["a.list", "b.list"]}, report="b1.txt", executor=executor)


def test_one_call_may_replace_what_another_has_read():
    scenario = write(Path("spent.json"), PING_PONG)
    hopcast.run(scenario)
    hopcast.run(PING_PONG, report=scenario)
    assert "<html" in scenario.read_text()


@pytest.mark.parametrize("ending", ["", "2>&1", "-o /dev/stdout"])
def test_the_report_is_written_though_head_closes_the_pipe(ending):
    """The rows are more than the 64 KiB that a pipe holds."""
    line = (f"{shlex.quote(str(BIN / 'hopcast'))} run ping-pong.json --sweep workload.size=1:1000:+1 --format json "
            f"--report page.html {ending} | head -1")
    ended = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "{\n", "")
    assert Path("page.html").read_text().rstrip().endswith("</html>")
