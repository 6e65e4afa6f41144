"""What a user of an earlier release has still works: its files, programs, flags and columns.

Each folder release-* is frozen. Its interface.json holds what that release's own build printed. No predicted time
is compared, since a later model may correct it.
"""

import csv
import inspect
import io
import json
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import hopcast
import pytest
from support import BIN, LOGGP, SOURCE, command, write

RELEASE = Path(__file__).parent / "release-0.1"
INTERFACE = json.loads((RELEASE / "interface.json").read_text())


def rows_of(ended):
    return list(csv.DictReader(io.StringIO(ended.stdout)))


def missing(released, today):
    """The keys of released JSON that today's lacks, at any depth."""
    if isinstance(released, dict):
        return [f"{key}.{path}".rstrip(".") for key, value in released.items()
                for path in (missing(value, today[key]) if key in today else [""])]
    return missing(released[0], today[0]) if isinstance(released, list) and released else []


@pytest.mark.parametrize("name", INTERFACE["examples"])
def test_an_example_keeps_its_points_and_columns(name):
    released = INTERFACE["examples"][name]
    command("check", RELEASE / "examples" / name)
    rows = rows_of(command("run", RELEASE / "examples" / name, *released["flags"].split(), "--format", "csv"))
    assert len(rows) == released["rows"]
    assert set(released["columns"].split()) <= set(rows[0])
    assert all(float(row["time_us"]) > 0 for row in rows)


@pytest.mark.parametrize("line", INTERFACE["json"])
def test_a_commands_json_keeps_its_keys(line):
    today = json.loads(command(*line.split(), "--format", "json", cwd=RELEASE).stdout)
    assert missing(INTERFACE["json"][line], today) == []


def test_the_machine_file_opens_whole(tmp_path):
    released = json.loads((RELEASE / "machine.json").read_text())
    scenario = write(tmp_path / "s.json", {"extends": str(RELEASE / "machine.json"), "workload": {"type": "ping-pong"}})
    resolved = json.loads(command("check", scenario).stdout)
    assert missing(released, resolved) == []
    assert hopcast.run(scenario)[0]["time_us"] > 0


def test_the_study_keeps_its_measurements():
    # On each of two transports, a barrier and five collectives at 21 sizes.
    assert hopcast.validate(RELEASE / "study/study.json")["summary"]["points"] == 2 * (1 + 5 * 21)


def test_the_journal_merges_and_resumes(tmp_path):
    """It holds the first and the last of four ping-pongs, each of which takes 2o + L + (s - 1)G."""
    journal = shutil.copy(RELEASE / "sweep.journal", tmp_path)
    assert [row["time_us"] for row in rows_of(command("merge", journal, "--format", "csv", status=2))] == [
        "1.3", "", "", "1.6"]
    ended = command("run", RELEASE / "sweep.json", "--journal", journal, "--resume", "--format", "csv")
    assert [row["time_us"] for row in rows_of(ended)] == ["1.3", "1.4", "1.5", "1.6"]
    assert "2 of" in ended.stderr


@pytest.mark.parametrize("name", INTERFACE["flags"])
def test_a_command_keeps_its_flags(name):
    assert set(INTERFACE["flags"][name].split()) <= set(re.findall(r"--?[a-z-]+", command(name, "--help").stdout))


@pytest.mark.parametrize("name", INTERFACE["python"])
def test_python_keeps_its_names_and_arguments(name):
    thing = hopcast
    for part in name.split("."):
        thing = getattr(thing, part)
    if released := INTERFACE["python"][name].split():
        assert [argument for argument in inspect.signature(thing).parameters if argument in released] == released


@cache
def public_code(header):
    extended = BIN.parent / "include" / header
    return re.sub("//.*", "", (extended if extended.exists() else SOURCE / header).read_text())


def test_each_header_still_leads_to_its_own_names():
    """names.cpp includes all the headers at once, so it cannot tell which one brings a name."""
    for header, names in INTERFACE["headers"].items():
        reached = [header]
        for each in reached:
            reached += set(re.findall(r'#include "(.*)"', public_code(each))) - set(reached)
        assert set(names.split()) <= set(re.findall(r"\w+", " ".join(map(public_code, reached)))), header


def test_the_example_programs_run(tmp_path):
    bcast = {"type": "collective", "operation": "bcast", "size": 101}
    scenario = write(tmp_path / "scenario.json", {"machine": {"loggp": LOGGP}, "workload": bcast})
    own = command("run", scenario, "--set", "workload.algorithm=two-hops", "--format", "csv",
                  program="released-own-collective")
    assert rows_of(own)[0]["time_us"] == "1.4"

    write(scenario, {"machine": {"loggp": LOGGP}, "workload": {"type": "ping-pong", "size": 101}})
    assert command(program="released-library", cwd=tmp_path).stdout == "1.4\n"

    ended = subprocess.run([sys.executable, RELEASE / "own_collective.py", "check", RELEASE / "examples/allreduce.json",
                            "--verify", "--set", "workload.algorithm=two-way-ring", "--set", "workload.size=1KiB"],
                           capture_output=True, text=True, check=True)
    assert "verified" in ended.stderr
