"""Fitting a machine to measurements, and comparing with them."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._arguments import (File, Keys, check_outputs, deliver, json_of, pairs_of, path_of, scenarios_of, threads_of)
from .errors import InputError

Measurements = File | Iterable[File] | Keys


def _files_of(measurements: Measurements) -> list[File]:
    if isinstance(measurements, Mapping):
        return []
    files = [measurements] if isinstance(measurements, (str, os.PathLike)) else list(measurements)
    if not files:
        raise InputError("the list of files is empty")
    return files


def _logs(measurements: Measurements, files: list[File], preset: str, settings: Keys | None, nodes: int | None,
          ranks_per_node: int | None, placement: str, benchmarks: str | Iterable[str],
          jobs: int | None) -> _core.LogOptions:
    if any(count is not None and not 1 <= count <= 1 << 22 for count in (nodes, ranks_per_node)):
        raise InputError(f"nodes and ranks_per_node must be 1 to {1 << 22}")
    study = json_of(measurements) if isinstance(measurements, Mapping) else None
    return _core.LogOptions([path_of(file) for file in files], study, preset, pairs_of(settings), nodes, ranks_per_node,
                            placement, [benchmarks] if isinstance(benchmarks, str) else list(benchmarks),
                            threads_of(jobs))


def calibrate(measurements: Measurements, *, preset: str = "", settings: Keys | None = None, nodes: int | None = None,
              ranks_per_node: int | None = None, placement: str = "block", benchmarks: str | Iterable[str] = (),
              jobs: int | None = None, output: File | None = None, report: File | None = None) -> dict[str, Any]:
    """Fits a machine to benchmark logs, or to a study given as a path or a dict.

    The result's `machine` is a scenario without a workload, which `output` also gets. The rest is the JSON of
    `hopcast calibrate`, and its `notes`.
    """
    files = _files_of(measurements)
    check_outputs([output, report], files)
    reply = _core.calibrate(
        _logs(measurements, files, preset, settings, nodes, ranks_per_node, placement, benchmarks, jobs))
    return deliver(reply, report, output) | {"machine": json.loads(reply.product), "notes": reply.notes}


def validate(measurements: Measurements, *, against: File | Keys | None = None, tolerance: float = 0.25,
             measured: File | None = None, preset: str = "", settings: Keys | None = None, nodes: int | None = None,
             ranks_per_node: int | None = None, placement: str = "block", benchmarks: str | Iterable[str] = (),
             jobs: int | None = None, report: File | None = None) -> dict[str, Any]:
    """Compares predictions with a study, with logs `against` a machine, or with the times of a scenario's trace.

    The result is the JSON of `hopcast validate`, with `summary` and `points`, and its `notes`.
    """
    files = _files_of(measurements)
    check_outputs([report], [*files, against, measured])
    if isinstance(measurements, Mapping):
        is_scenario = not {"calibrate", "predict"} & measurements.keys() and "workload" in measurements
    else:
        is_scenario = len(files) == 1 and _core.is_scenario(path_of(files[0]))
    if is_scenario:
        if against or preset or nodes or ranks_per_node or benchmarks or placement != "block":
            raise InputError("a scenario names its own machine and job; settings changes its keys")
        scenario = scenarios_of(measurements if isinstance(measurements, Mapping) else files[0], settings)
        reply = _core.validate_trace(scenario, path_of(measured))
    elif measured is not None:
        raise InputError("measured is for a scenario with a trace workload")
    else:
        logs = _logs(measurements, files, preset, settings, nodes, ranks_per_node, placement, benchmarks, jobs)
        if isinstance(against, Mapping):
            reply = _core.validate(logs, b"the machine", json_of(against), tolerance)
        else:
            reply = _core.validate(logs, path_of(against), None, tolerance)
    return deliver(reply, report) | {"notes": reply.notes}
