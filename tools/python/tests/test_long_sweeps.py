"""The command as a process: signals, terminals and limits."""

import csv
import io
import os
import pty
import resource
import signal
import subprocess
import time

import pytest

from support import BIN, LOGGP, PING_PONG, command, write

SWEEP = {"machine": {"loggp": LOGGP, "nodes": 64}, "workload": {"type": "ring-shift"},
         "noise": {"skew": "1us"}, "sweep": {"seed": "1:50:1", "workload.size": "1:20:1"}}


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    return write(tmp_path_factory.mktemp("sweep") / "a.json", SWEEP)


@pytest.fixture(scope="module")
def whole(scenario):
    return command("run", scenario, "-j", 1, "--format", "csv").stdout


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_sweep_resumes_to_the_same_rows(tmp_path, scenario, whole, ending):
    output, journal = tmp_path / "rows.csv", tmp_path / "rows.csv.journal"
    output.write_text("earlier")
    with subprocess.Popen([BIN / "hopcast", "run", scenario, "-o", output, "-j", "1"], stderr=subprocess.PIPE,
                          text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        while process.poll() is None and (not journal.exists() or journal.read_text().count("\n") < 10):
            time.sleep(0.002)
        process.send_signal(ending)
        assert ("--resume" in process.stderr.read()) == (ending == signal.SIGINT)
    assert output.read_text() == "earlier"
    changed = command("run", scenario, "-o", output, "--resume", "--set", "machine.nodes=3", status=2)
    assert "machine.nodes has changed" in changed.stderr
    assert "points came from the journal" in command("run", scenario, "-o", output, "--resume", "-j", 2).stderr
    assert output.read_text() == whole
    assert not journal.exists()


def test_shards_give_the_same_rows(tmp_path, scenario, whole):
    parts = [tmp_path / f"{index}.csv" for index in (1, 2, 3)]
    for part in parts:
        command("run", scenario, "--shard", f"{part.stem}/3", "-o", part)
    lines = [line for part in parts for line in part.read_text().splitlines()[1:]]
    assert sorted(lines) == sorted(whole.splitlines()[1:])
    assert command("merge", *parts, "--format", "csv").stdout == whole
    assert "has not run" in command("merge", *parts[:2], status=2).stdout


def test_progress_shows_on_a_terminal_only(scenario):
    arguments = ["run", scenario, "--sweep", "seed=1"]
    ours, theirs = pty.openpty()
    subprocess.run([BIN / "hopcast", *arguments], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert b"20 of 20 points" in os.read(ours, 4096)
    assert command(*arguments).stderr == ""


def test_a_failed_point_is_a_row_whose_text_stays_text(tmp_path):
    (tmp_path / "a.goal").write_text("num_ranks 1\nrank 0 { calc 5 }")
    scenario = write(tmp_path / "a.json", {"machine": {"loggp": LOGGP}, "workload": {"type": "trace"},
                                           "sweep": {"workload.file": ['=HYPERLINK("x"),y', "a.goal"]}})
    ended = command("run", scenario, "--format", "csv", status=2)
    failed, done = csv.DictReader(io.StringIO(ended.stdout))
    assert (failed["workload.file"], failed["time_us"]) == ('\'=HYPERLINK("x"),y', "")
    assert "cannot read" in failed["error"]
    assert (done["time_us"], done["error"]) == ("0.005", "")
    assert "1 of 2 points failed" in ended.stderr


def test_failed_points_keep_the_journal_and_only_failures_keep_the_output(tmp_path):
    run = ["run", write(tmp_path / "a.json", PING_PONG), "-o", tmp_path / "rows.csv", "--sweep"]
    command(*run, "workload.peer=1,7", status=2)
    assert "1 of 2 points came from" in command(*run, "workload.peer=1,7", "--resume", status=2).stderr
    earlier = (tmp_path / "rows.csv").read_text()
    assert "stays as it was" in command(*run, "workload.peer=7,8", status=2).stderr
    assert (tmp_path / "rows.csv").read_text() == earlier


def test_an_output_may_be_a_pipe_but_no_input(tmp_path):
    base = write(tmp_path / "base.json", PING_PONG)
    child = write(tmp_path / "child.json", {"extends": "base.json"})
    assert "would overwrite" in command("run", child, "-o", base, status=2).stderr
    assert "1.307 us" in command("run", child, "-o", "/dev/stdout").stdout
    command("run", child, "--shard", "1/1", "-o", tmp_path / "1.csv")
    assert "would overwrite" in command("merge", tmp_path / "1.csv", "-o", tmp_path / "1.csv.journal", status=2).stderr


def test_with_varies_together_with_the_sweep_before_it(tmp_path):
    flags = "--sweep workload.size=1,2 --with seed=3,4 --sweep machine.nodes=2,3 --format csv".split()
    lines = command("run", write(tmp_path / "a.json", PING_PONG), *flags).stdout.splitlines()[1:]
    assert [line[:5] for line in lines] == ["1,3,2", "1,3,3", "2,4,2", "2,4,3"]


@pytest.mark.parametrize("flags", [["-o", "kept"], ["--report", "kept"], ["--timeline", "kept"]])
def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path, flags):
    write(tmp_path / "a.json", PING_PONG)
    (tmp_path / "kept").write_text("earlier")
    ended = command("run", "a.json", *flags, status=2, cwd=tmp_path,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16)))
    assert "cannot write kept" in ended.stderr
    assert (tmp_path / "kept").read_text() == "earlier"
    assert sorted(os.listdir(tmp_path)) == ["a.json", "kept"]
