"""One simulation that takes long: what it shows, and how it stops."""

import os
import pty
import re
import signal
import subprocess

import hopcast
import pytest

from support import BIN, ENDLESS, PING_PONG, write


def read_until(terminal, pattern):
    shown = b""
    while not re.search(pattern, shown):
        shown += os.read(terminal, 4096)


@pytest.mark.parametrize("verb, engine", [("run", "native"), ("run", "simgrid"), ("explain", "native")])
def test_it_shows_progress_and_stops_cleanly(tmp_path, verb, engine):
    write(tmp_path / "a.json", ENDLESS | {"engine": engine})
    (tmp_path / "rows.csv").write_text("earlier")
    ours, theirs = pty.openpty()
    with subprocess.Popen([BIN / "hopcast", verb, "a.json", "-o", "rows.csv"], cwd=tmp_path, stderr=theirs,
                          stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        os.close(theirs)
        read_until(ours, rb"s so far; ([\d.]+ \w*s simulated|\d+% of the run)")
        process.send_signal(signal.SIGINT)
        read_until(ours, rb"stopped, with no result written")
        assert process.stdout.read() == b""  # it ends when no worker holds it either
    assert process.returncode == -signal.SIGINT
    assert sorted(os.listdir(tmp_path)) == ["a.json", "rows.csv"]
    assert (tmp_path / "rows.csv").read_text() == "earlier"


@pytest.mark.parametrize("arguments, words", [(["run", "--set", "repetitions=1000000"], rb"repetition \d+ of 1000000"),
                                              (["check", "--sweep", "seed=1:500000:1"], rb"point \d+ of 500000")])
def test_many_short_steps_show_progress_too(tmp_path, arguments, words):
    ours, theirs = pty.openpty()
    with subprocess.Popen([BIN / "hopcast", *arguments, write(tmp_path / "a.json", PING_PONG)], stderr=theirs,
                          stdout=subprocess.DEVNULL) as process:
        os.close(theirs)
        read_until(ours, words)
        process.terminate()
    assert process.returncode == -signal.SIGTERM


def test_threads_change_no_row():
    scenario = {"machine": {"preset": "infiniband-edr", "nodes": 256, "ranks_per_node": 8},
                "workload": {"type": "collective", "operation": "allreduce", "size": "64KiB"}}
    assert hopcast.run(scenario, threads=3) == hopcast.run(scenario, threads=1) == hopcast.sweep(scenario, threads=2)
    with pytest.raises(hopcast.InputError, match="threads is 0"):
        hopcast.run(scenario, threads=0)
