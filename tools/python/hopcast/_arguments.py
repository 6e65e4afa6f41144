"""From Python's values to the text that the core takes, and back."""

import functools
import json
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any, ParamSpec, TypeVar

from . import _core
from .errors import InputError

File = str | os.PathLike[str]
Keys = Mapping[str, Any]
Scenario = File | Keys
Row = dict[str, Any]

_P = ParamSpec("_P")
_R = TypeVar("_R")
_MOST_VALUES = 1_000_000


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's and pandas' arrays and numbers
        plain = value.tolist()  # geomspace gives 32.00000000000001 for 32
        return [float(f"{x:.14g}") if isinstance(x, float) else x for x in plain] if isinstance(plain, list) else plain
    if isinstance(value, Iterable) and not isinstance(value, (bytes, set, frozenset)):  # a set has no order
        items = list(islice(value, _MOST_VALUES + 1))
        if len(items) > _MOST_VALUES:
            raise InputError(f"a list has more than {_MOST_VALUES} values")
        return items
    raise InputError(f"a scenario cannot hold a {type(value).__name__}")


def json_of(value: object) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None


def pairs_of(keys: Keys | None) -> list[tuple[str, str]]:
    """A string stands as on the command line."""
    if keys is not None and not isinstance(keys, Mapping):
        raise TypeError(f'expected a dict, such as {{"machine.nodes": 2}}, not {keys!r}')
    return [(key, value if isinstance(value, str) else json_of(value)) for key, value in (keys or {}).items()]


def path_of(file: object) -> bytes:
    """Empty for None."""
    if file is not None and not isinstance(file, (str, os.PathLike)):
        raise TypeError(f"expected a path, not a {type(file).__name__}")
    return os.fsencode(file or "")


def checked_count(name: str, count: int | None) -> int | None:
    if count is not None and not 1 <= operator.index(count) <= 1024:
        raise InputError(f"{name} is {count}, and must be 1 to 1024, or None for all cores")
    return count


def threads_of(jobs: int | None) -> int:
    return checked_count("jobs", jobs) or _core.available_cores()


def scenarios_of(scenario: Scenario, settings: Keys | None, *outputs: File | None) -> _core.ScenarioSet:
    """It also checks that the outputs can be written, and are none of its files."""
    if isinstance(scenario, Mapping):
        scenarios = _core.ScenarioSet.parse(json_of(scenario))
    elif isinstance(scenario, (str, os.PathLike)):
        scenarios = _core.ScenarioSet.load(path_of(scenario))
    else:
        raise TypeError(f"a scenario is a dict or a path, not a {type(scenario).__name__}")
    for key, value in pairs_of(settings):
        scenarios.set(key, value)
    if any(outputs):
        check_outputs(*outputs, scenarios=scenarios)
    return scenarios


def check_outputs(*outputs: File | None, scenarios: _core.ScenarioSet | None = None) -> None:
    _core.check_outputs([path_of(file) for file in outputs], [] if scenarios is None else scenarios.files())


def guarded(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Keeps a function from writing any file that it reads."""
    @functools.wraps(function)
    def call(*arguments: _P.args, **keywords: _P.kwargs) -> _R:
        return _core.guarded(functools.partial(function, *arguments, **keywords))
    return call


def deliver(result: _core.Output, report: File | None = None, output: File | None = None) -> dict[str, Any]:
    """Writes the files that were asked for, and returns the results."""
    if output is not None:
        _core.write_file(path_of(output), result.product)
    if report is not None:
        _core.write_file(path_of(report), result.page())
    parsed: dict[str, Any] = json.loads(result.text)
    return parsed


def rows_of(result: _core.Output, report: File | None) -> list[Row]:
    """Each swept key is also a column of its own, as a DataFrame wants it."""
    return [row["parameters"] | row for row in deliver(result, report)["results"]]
