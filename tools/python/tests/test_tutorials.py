"""The tutorials run as they are written, and print what they show.

A `json` block is saved under the name that ends the sentence before it. An `sh` block is run, and a `text` block
right after it is its output. A `bash` block is not run. With HOPCAST_UPDATE_MANUAL=1, the pages get today's output.
"""

import os
import re
import subprocess

import pytest
from pytest import approx

from support import BIN, SOURCE

STEP = re.compile(r"`(?P<name>[\w.-]+)`:\n\n```json\n(?P<file>.*?)^```\n"
                  r"|^```sh\n(?P<script>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```)?", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"\d+(?:\.\d+)?")


def assert_same(printed, shown):
    """A fit may end a little elsewhere on another processor."""
    assert NUMBER.sub("#", printed).split() == NUMBER.sub("#", shown).split(), printed
    assert list(map(float, NUMBER.findall(printed))) == approx(list(map(float, NUMBER.findall(shown))), rel=0.05)


def follow(page, folder):
    """Returns what each command printed."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
                                "EXAMPLES": str(SOURCE / "scenarios/examples")}
    updates = "HOPCAST_UPDATE_MANUAL" in os.environ
    outputs = []

    def take(step):
        if step["name"]:
            (folder / step["name"]).write_text(step["file"])
            return step[0]
        script = step["script"].replace("tools/dev run", "hopcast run")
        ended = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=environment, text=True,
                               capture_output=True)
        assert ended.returncode == 0, ended.stderr
        outputs.append(ended.stdout)
        if step["shown"] is None:
            return step[0]
        if not updates:
            assert_same(ended.stdout, step["shown"])
        return f"```sh\n{step['script']}```\n\n```text\n{ended.stdout}```"

    text = STEP.sub(take, (SOURCE / page).read_text())
    if updates:
        (SOURCE / page).write_text(text)
    return outputs


def test_the_researcher_sees_the_closed_forms(tmp_path):
    eager, limit, stream, *_ = follow("docs/tutorials/researcher.md", tmp_path)
    assert "1.900 us" in eager  # 2o + L + 600 G
    assert re.findall(r"[\d.]+(?= us)", limit) == ["2.323", "4.524"]  # and then 4o + 3L + 1,024 G
    assert re.findall(r"[\d.]+(?= us)", stream) == ["1.300", "1.500", "1.700", "1.300", "1.800", "2.300"]  # o, g apart
    assert (tmp_path / "times.html").exists()


def test_the_calibration_finds_the_samples_latency(tmp_path):
    fit = follow("docs/tutorials/cluster.md", tmp_path)[1]
    # The samples were simulated with this L.
    assert float(re.search(r"loggp\.L +fitted +([\d.]+)us", fit)[1]) == approx(1.15, rel=0.05)


def test_the_administrator_finds_the_cable_with_one_lane(tmp_path):
    why = follow("docs/tutorials/administrator.md", tmp_path)[2]
    assert "node03" in why.splitlines()[1]


@pytest.mark.parametrize("name, report", [("buyer", "offers.html"), ("gpu", "step.html")])
def test_a_tutorial_ends_with_its_report(name, report, tmp_path):
    follow(f"docs/tutorials/{name}.md", tmp_path)
    assert (tmp_path / report).exists()


@pytest.mark.parametrize("page", ["README.md", "docs/published.md"])
def test_a_page_shows_what_the_examples_print(page, tmp_path):
    (tmp_path / "scenarios").symlink_to(SOURCE / "scenarios")
    assert follow(page, tmp_path)
