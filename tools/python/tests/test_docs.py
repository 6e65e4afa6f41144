"""The commands and programs in the docs and examples run as they are written."""

import json
import re
import shlex
import subprocess
import sys

from support import SOURCE, command


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (SOURCE / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_first_program_of_each_python_page():
    for page, words in ("python.md", "ring"), ("own-collectives.md", "'messages': 6"):
        assert words in subprocess.check_output([sys.executable, "-c", blocks(page, "python")[0]], text=True)


def test_the_three_networks_differ_as_their_mechanisms_say():
    ended = command("run", SOURCE / "scenarios/examples/three-networks.json", "--format", "json")
    infiniband, roce, ultra = json.loads(ended.stdout)["results"]
    # Hashed routes collide, and sprayed ones do not. Without congestion control, the neighbour's incast spreads.
    assert roce["time_alone_us"] > 1.2 * ultra["time_alone_us"]
    assert infiniband["time_us"] > 1.5 * infiniband["time_alone_us"]
    assert ultra["time_us"] < 1.1 * ultra["time_alone_us"]
    assert roce["pauses"] > 0 == ultra["pauses"] and ultra["trims"] > 0 == roce["trims"]


def test_the_buyers_example_counts_each_designs_hardware(tmp_path):
    example = SOURCE / "scenarios/examples/large/buyer.json"
    flags = shlex.split(re.search(r"buyer.json (--.*html)", example.read_text().replace("\\\n//", ""))[1])
    ended = command("run", example, *flags, "--set", "repetitions=1", "--set", "workload.size=8", "--format", "json",
                    cwd=tmp_path)
    rows = json.loads(ended.stdout)["results"]
    assert len(rows) == 8
    for row in rows:
        # A switch of 40 ports has 20 up in a full tree, and 13 at 2:1.
        up = {1: 20, 2: 13}[row["parameters"]["machine.topology.oversubscription"]]
        leaves = -(-512 // (40 - up))
        rails = row["parameters"]["machine.rails"]
        assert row["cables"] == rails * (512 + leaves * up)
        assert row["algorithm"] == row["parameters"]["workload.algorithm"]
        assert row["time_us"] > row["time_alone_us"]
