import json
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("HOPCAST_BUILD", SOURCE / "build")) / "bin"
STUDY = SOURCE / "validation/studies/loopback"
LOGGP = {"L": "900ns", "o": "200ns", "g": "100ns", "G": "1ns/B"}
PING_PONG = {"machine": {"loggp": LOGGP}, "workload": {"type": "ping-pong"}}
# It would take hours.
ENDLESS = {"machine": {"loggp": LOGGP, "nodes": 1024}, "workload": {"type": "ring-shift", "steps": 100_000_000}}


def ping_pong_us(size):
    """2o + L + (s - 1)G."""
    return 1.3 + (size - 1) / 1000


def collective(operation, nodes, **workload):
    return {"machine": {"loggp": LOGGP, "nodes": nodes},
            "workload": {"type": "collective", "operation": operation, **workload}}


def write(path, scenario):
    path.write_text(json.dumps(scenario))
    return path


def command(*arguments, program="hopcast", status=0, **options):
    ended = subprocess.run([BIN / program, *map(str, arguments)], capture_output=True, text=True, **options)
    assert ended.returncode == status, ended.stderr
    return ended
