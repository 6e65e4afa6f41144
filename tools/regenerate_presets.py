#!/usr/bin/env python3
"""Fits the presets again, by the recipes in each one's "regenerate".

A recipe names a study. With "keys", it takes those from the study's calibration. With "free", it fits just those
values, by least squares through the simulator, to the study's calibration files that match "files", from the size
"smallest" on. The keys of one entry of "free" share a value.
"""

import argparse
import json
import math
import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scipy.optimize import least_squares  # type: ignore[import]

ROOT = Path(__file__).resolve().parents[1]
LINE = 120


def as_text(value: Any, indent: str = "", room: int = LINE) -> str:
    """JSON in which whatever fits stands on one line."""
    line = json.dumps(value, ensure_ascii=False)
    if len(line) <= room or not isinstance(value, (dict, list)):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        heads, items, brackets = [inner] * len(value), value, "[]"
    else:
        heads, items, brackets = [f'{inner}"{key}": ' for key in value], list(value.values()), "{}"
    members = ",\n".join(head + as_text(item, inner, LINE - len(head)) for head, item in zip(heads, items))
    return f"{brackets[0]}\n{members}\n{indent}{brackets[1]}"


def calibrated(hopcast: Path, study: Path, settings: dict[str, str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        machine = Path(folder) / "machine.json"
        overrides = [f"--set={key}={value}" for key, value in settings.items()]
        subprocess.run([hopcast, "calibrate", study, "-o", machine, *overrides], check=True, stdout=subprocess.DEVNULL)
        return json.loads(machine.read_text(encoding="utf-8"))


def copy_key(key: str, source: Any, target: Any) -> None:
    *sections, name = key.split(".")
    for section in sections:
        source, target = source[section], target.setdefault(section, {})
    if name in source:
        target[name] = source[name]
    else:
        target.pop(name, None)


def place_of(key: str, values: Any) -> tuple[Any, str]:
    *sections, name = key.split(".")
    for section in sections:
        values = values[int(section) if section.isdigit() else section]
    return values, name


def log_errors(hopcast: Path, logs: list[str], smallest: int, name: str, values: Any) -> list[float]:
    with tempfile.NamedTemporaryFile("w", suffix=".json", encoding="utf-8") as machine:
        json.dump(values | {"machine": values["machine"] | {"preset": name}}, machine)
        machine.flush()
        report = subprocess.run([hopcast, "validate", *logs, "--against", machine.name, "--format", "json"],
                                check=True, capture_output=True, text=True).stdout
    return [math.log(point["predicted_us"] / point["measured_us"])
            for point in json.loads(report)["points"] if point["size_bytes"] >= smallest]


def fit_free(hopcast: Path, study: Path, recipe: Any, name: str, values: Any) -> None:
    logs = [word for source in json.loads((study / "study.json").read_text(encoding="utf-8"))["calibrate"]
            if Path(source["file"]).match(recipe["files"])
            for word in [str(study / source["file"]), *(f"{key}={source[key]}" for key in source if key != "file")]]
    free = [[place_of(key, values) for key in keys] for keys in recipe["free"]]
    starts = [re.split(r"(?<=\d)(?=[a-zA-Z])", section[key], maxsplit=1) for (section, key), *_ in free]

    def errors(changes: Iterable[float], figures: int = 8) -> list[float]:
        for places, (number, unit), change in zip(free, starts, changes):
            for section, key in places:
                section[key] = f"{float(f'{float(number) * math.exp(change - 1):.{figures}g}'):.10g}{unit}"
        return log_errors(hopcast, logs, recipe.get("smallest", 0), name, values)

    # The unknowns are logarithms that start at 1, since the solver's steps are relative to them.
    errors(least_squares(errors, [1.0] * len(free), diff_step=0.01, loss="soft_l1", f_scale=0.1, xtol=1e-3).x, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hopcast", type=Path, default=ROOT / "build/bin/hopcast")
    parser.add_argument("--studies", type=Path, default=ROOT / "validation/studies",
                        help="the folder of the studies, with their measurements downloaded")
    parser.add_argument("presets", type=Path, nargs="*", default=sorted(ROOT.glob("scenarios/presets/*.json")))
    arguments = parser.parse_args()
    for file in arguments.presets:
        preset = json.loads(file.read_text(encoding="utf-8"))
        for recipe in preset.get("regenerate", []):
            study = arguments.studies / recipe["study"]
            if "free" in recipe:
                fit_free(arguments.hopcast, study, recipe, file.stem, preset["values"])
            else:
                machine = calibrated(arguments.hopcast, study, recipe.get("set", {}))
                for key in recipe["keys"]:
                    copy_key(key, machine, preset["values"])
            file.write_text(as_text(preset) + "\n", encoding="utf-8")
            print(f"{file.stem}: {', '.join(recipe.get('keys') or sum(recipe['free'], []))} from {recipe['study']}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"error: {error}") from error
