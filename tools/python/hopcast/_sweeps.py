"""Running a scenario's points, here or on an executor."""

import logging
import os
import uuid
import warnings
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from typing import Any, NamedTuple

from . import _core, collectives
from ._arguments import (File, Keys, Row, Scenario, check_outputs, checked_count, guarded, json_of, pairs_of, path_of,
                         rows_of, scenarios_of, threads_of)
from .errors import Error, FailedPoints, InputError

# Enough tasks to balance a cluster, and few enough that a scheduler's millisecond for each does not count.
_TASKS = 1024


class _Wanted(NamedTuple):
    """What a row holds."""

    extras: tuple[bool, bool, bool, bool, bool, bool]
    makes_report: bool

    def options(self, jobs: int | None = 1, baseline: Keys | None = None) -> _core.RunOptions:
        return _core.RunOptions(threads_of(jobs), self.makes_report, pairs_of(baseline), self.extras)


def _wanted(by: str | Iterable[str], counts: bool, report: File | None) -> _Wanted:
    details = {by} if isinstance(by, str) else set(by)
    if unknown := details - {"link", "rank", "flow", "queue", "step"}:
        raise InputError(f'by takes "link", "rank", "flow", "queue" and "step", not {unknown.pop()!r}')
    extras = ("link" in details, "rank" in details, counts, "flow" in details, "queue" in details, "step" in details)
    return _Wanted(extras, report is not None)


def _keys_in(over: Mapping[Any, Any]) -> Iterator[str]:
    if not isinstance(over, Mapping):
        raise TypeError(f'over is a dict, such as {{"machine.nodes": [2, 4]}}, not {over!r}')
    for key, values in over.items():
        if key == "together":
            for group in [values] if isinstance(values, Mapping) else values:
                yield from _keys_in(group)
        else:
            yield from key if isinstance(key, tuple) else [key]


def _add_axes(scenarios: _core.ScenarioSet, over: Mapping[Any, Any]) -> None:
    for key, values in over.items():
        if key == "together":
            scenarios.set("sweep.together", json_of(values))
        elif isinstance(key, tuple):
            cases = list(values)
            if any(isinstance(case, str) or not hasattr(case, "__len__") or len(case) != len(key) for case in cases):
                raise InputError(f"each value of {key} must be a tuple of {len(key)}")
            _add_axes(scenarios, {"together": {name: [case[at] for case in cases] for at, name in enumerate(key)}})
        else:
            scenarios.sweep(*pairs_of({key: values})[0], "")


class _Job(NamedTuple):
    """All that another process needs."""

    release: str
    scenario: str
    wanted: _Wanted
    collectives: list[collectives._Registered]
    # Dask would answer equal arguments from its memory, though a trace has changed.
    token: str
    # The report's absolute path, or empty. A worker may read files that the client never opens.
    report: bytes


@guarded
def _run_points(job: _Job, points: list[int]) -> list[str]:
    if job.release != _core.version:
        raise Error(f"a worker has Hopcast {_core.version}, and its client {job.release}")
    for registered in job.collectives:
        collectives._register(registered)
    lines = _core.run_points(_core.ScenarioSet.restore(job.scenario), points, job.wanted.options())
    _core.note_output(job.report)
    return lines


def _spread(rows: _core.Sweep, saved: str, wanted: _Wanted, executor: Executor, report: File | None) -> None:
    job = _Job(_core.version, saved, wanted, collectives._named_in(saved), uuid.uuid4().hex,
               path_of(report and os.path.abspath(report)))
    points = rows.pending()
    each = max(-(-len(points) // _TASKS), 1)
    futures = []
    try:
        for first in range(0, len(points), each):
            futures.append(executor.submit(_run_points, job, points[first:first + each]))
        for future in as_completed(futures):
            for line in future.result():
                rows.add(line)
    finally:
        for future in futures:
            future.cancel()


def _with_warning(result: _core.Output, report: File | None) -> list[Row]:
    rows = rows_of(result, report)
    if result.failure:
        warnings.warn(result.failure, FailedPoints, stacklevel=4)
    return rows


@guarded
def run(scenario: Scenario, *, settings: Keys | None = None, baseline: Keys | None = None,
        by: str | Iterable[str] = (), counts: bool = False, jobs: int | None = None,
        report: File | None = None, threads: int | None = None) -> list[Row]:
    """Simulates each point of a scenario, a dict or a path, and returns a row for each.

    `settings` overrides keys, such as {"machine.nodes": 64}. The other arguments are the flags of `hopcast run`.
    The first point that fails raises InputError or Deadlock.
    """
    options = _wanted(by, counts, report).options(jobs, baseline)
    scenarios = scenarios_of(scenario, settings, report)
    return rows_of(_core.run(scenarios, options, checked_count("threads", threads)), report)


@guarded
def sweep(scenario: Scenario, over: Mapping[Any, Any] | None = None, *, settings: Keys | None = None,
          baseline: Keys | None = None, by: str | Iterable[str] = (), counts: bool = False, jobs: int | None = None,
          executor: Executor | None = None, shard: str | tuple[int, int] = (0, 1), journal: File | None = None,
          resume: bool = False, report: File | None = None, threads: int | None = None) -> list[Row]:
    """As `run`, but a point that fails is a row with an `error`, and a FailedPoints warning.

    `over` adds to the scenario's "sweep". A tuple of keys varies together, over tuples of values.
    With an `executor`, such as Dask's `client.get_executor()`, the points run there.
    """
    if executor is not None and jobs is not None:
        raise InputError("the executor decides how many points run at once, so leave out jobs")
    if checked_count("threads", threads) is not None and executor is not None:
        raise InputError("an executor's points run on one thread each, so leave out threads")
    if executor is not None and hasattr(executor, "get_executor"):  # Dask's client has futures of its own
        executor = executor.get_executor()
    scenarios = scenarios_of(scenario, settings)
    keys = [key.lower() if key[-2:-1] != "." else key for key in (*(settings or {}), *_keys_in(over or {}))]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"{twice[0]} is given twice among settings and over")
    _add_axes(scenarios, over or {})
    check_outputs(report, journal, scenarios=scenarios)
    wanted = _wanted(by, counts, report)
    options = wanted.options(jobs, baseline)
    part = shard if isinstance(shard, str) else "/".join(map(str, shard))
    rows = _core.Sweep(scenarios, options, part, path_of(journal), resume)
    try:
        for note in rows.notes:
            logging.getLogger("hopcast").warning(note)
        if executor is None:
            rows.run(threads_of(jobs), threads)
        else:
            _spread(rows, scenarios.saved(), wanted, executor, report)
    finally:
        rows.close()  # a notebook keeps the traceback, and with it the journal's lock
    return _with_warning(rows.finish(scenarios, options), report)


@guarded
def merge(journals: File | Iterable[File], *, baseline: Keys | None = None, report: File | None = None) -> list[Row]:
    """The rows of a sweep from its journals, such as those of its shards."""
    files = [journals] if isinstance(journals, (str, os.PathLike)) else list(journals)
    check_outputs(report)
    options = _wanted((), False, report).options(1, baseline)
    return _with_warning(_core.merge([path_of(file) for file in files], options), report)
