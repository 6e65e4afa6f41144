"""Fitting a machine to measurements, and comparing with them."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._arguments import File, Keys, check_outputs, deliver, guarded, json_of, pairs_of, path_of, threads_of
from .errors import InputError

Measurements = File | Iterable[File] | Keys


def _logs(measurements: Measurements, preset: str, settings: Keys | None, nodes: int | None, ranks_per_node: int | None,
          placement: str, benchmarks: str | Iterable[str], jobs: int | None) -> _core.LogOptions:
    if any(count is not None and not 1 <= count <= 1 << 22 for count in (nodes, ranks_per_node)):
        raise InputError(f"nodes and ranks_per_node must be 1 to {1 << 22}")
    text, files = None, []
    if isinstance(measurements, Mapping):
        text = json_of(measurements)
    elif not (files := [measurements] if isinstance(measurements, (str, os.PathLike)) else list(measurements)):
        raise InputError("the list of files is empty")
    return _core.LogOptions([path_of(file) for file in files], text, preset, pairs_of(settings), nodes, ranks_per_node,
                            placement, [benchmarks] if isinstance(benchmarks, str) else list(benchmarks),
                            threads_of(jobs))


@guarded
def calibrate(measurements: Measurements, *, preset: str = "", settings: Keys | None = None, nodes: int | None = None,
              ranks_per_node: int | None = None, placement: str = "block", benchmarks: str | Iterable[str] = (),
              jobs: int | None = None, output: File | None = None, report: File | None = None) -> dict[str, Any]:
    """Fits a machine to benchmark logs, or to a study given as a path or a dict.

    The result's `machine` is a scenario without a workload, which `output` also gets. The rest is the JSON of
    `hopcast calibrate`, and its `notes`.
    """
    check_outputs(output, report)
    result = _core.calibrate(_logs(measurements, preset, settings, nodes, ranks_per_node, placement, benchmarks, jobs))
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
    logs = _logs(measurements, preset, settings, nodes, ranks_per_node, placement, benchmarks, jobs)
    name, machine = (b"the machine", json_of(against)) if isinstance(against, Mapping) else (path_of(against), None)
    result = _core.validate(logs, name, machine, tolerance, max_error, gate, path_of(measured))
    verdict = {} if max_error is None else {"failure": result.failure or None}
    return deliver(result, report) | {"notes": result.notes} | verdict
