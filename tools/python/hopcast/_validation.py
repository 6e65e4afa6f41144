"""Fitting a machine to measurements, and comparing with them."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._arguments import File, Keys, check_outputs, deliver, guarded, json_of, pairs_of, path_of, threads_of
from .errors import InputError

Measurements = File | Iterable[File | Keys] | Keys


def _logs(role: str, measurements: Measurements, preset: str, settings: Keys | None, nodes: int | None,
          ranks_per_node: int | None, placement: str, benchmarks: str | Iterable[str],
          jobs: int | None) -> _core.LogOptions:
    """Logs that describe their own jobs become the list `role` of a study."""
    if any(count is not None and not 1 <= count <= 1 << 22 for count in (nodes, ranks_per_node)):
        raise InputError(f"nodes and ranks_per_node must be 1 to {1 << 22}")
    names = [benchmarks] if isinstance(benchmarks, str) else list(benchmarks)
    text = None
    files: list[File | Keys] = []
    if isinstance(measurements, Mapping):
        text = json_of(measurements)
    else:
        files.extend([measurements] if isinstance(measurements, (str, os.PathLike)) else measurements)
        if not files:
            raise InputError("the list of files is empty")
    if any(isinstance(file, Mapping) for file in files):
        given = {"nodes": nodes, "ranks_per_node": ranks_per_node, "placement": placement, "benchmark": names}
        common = {key: value for key, value in given.items() if value}
        entries = [common | (dict(file) if isinstance(file, Mapping) else {"file": file}) for file in files]
        return _logs(role, {role: entries}, preset, settings, None, None, "block", (), jobs)
    return _core.LogOptions([path_of(file) for file in files], text, preset, pairs_of(settings), nodes, ranks_per_node,
                            placement, names, threads_of(jobs))


@guarded
def calibrate(measurements: Measurements, *, preset: str = "", settings: Keys | None = None, nodes: int | None = None,
              ranks_per_node: int | None = None, placement: str = "block", benchmarks: str | Iterable[str] = (),
              jobs: int | None = None, output: File | None = None, report: File | None = None) -> dict[str, Any]:
    """Fits a machine to benchmark logs, or to a study given as a path or a dict.

    In a list of logs, a dict such as `{"file": "osu_allreduce.log", "nodes": 4}` describes that log's own job.

    The result's `machine` is a scenario without a workload, which `output` also gets. The rest is the JSON of
    `hopcast calibrate`, and its `notes`.
    """
    check_outputs(output, report)
    logs = _logs("calibrate", measurements, preset, settings, nodes, ranks_per_node, placement, benchmarks, jobs)
    result = _core.calibrate(logs)
    return deliver(result, report, output) | {"machine": json.loads(result.product), "notes": result.notes}


@guarded
def validate(measurements: Measurements, *, against: File | Keys | None = None, tolerance: float = 0.25,
             measured: File | None = None, preset: str = "", settings: Keys | None = None, nodes: int | None = None,
             ranks_per_node: int | None = None, placement: str = "block", benchmarks: str | Iterable[str] = (),
             jobs: int | None = None, report: File | None = None, max_error: float | None = None,
             gate: str = "") -> dict[str, Any]:
    """Compares predictions with a study, with logs `against` a machine, or with the times of a scenario's trace.

    The result is the JSON of `hopcast validate`, with `summary` and `points`, and its `notes`. With `max_error`,
    its `failure` names the error that is above that, and is None if none is.
    """
    check_outputs(report)
    logs = _logs("predict", measurements, preset, settings, nodes, ranks_per_node, placement, benchmarks, jobs)
    name, machine = (b"the machine", json_of(against)) if isinstance(against, Mapping) else (path_of(against), None)
    result = _core.validate(logs, name, machine, tolerance, max_error, gate, path_of(measured))
    verdict = {} if max_error is None else {"failure": result.failure or None}
    return deliver(result, report) | {"notes": result.notes} | verdict
