#!/usr/bin/env python3
"""Runs clang-tidy on every source of a build, and compiles each source alone. Only what has changed is run again.

Most of the time for one source goes into the headers, so clang-tidy takes the sources of a unity batch together. They
are pasted into one file, since some checks and the path analyser look only at the main file. A batch can hide a
missing #include and can shadow falsely, so Clang also parses each source alone, with -Wshadow. Sources share a
precompiled header there, but only of what each of them includes anyway.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# One version, since each has checks of its own.
TIDY = os.environ.get("HOPCAST_CLANG_TIDY", "clang-tidy-22")
CLANG = TIDY.replace("clang-tidy", "clang++")
CONFIG = Path(__file__).resolve().parents[1] / ".clang-tidy"
# Clang knows neither all of GCC's warnings, nor that libstdc++ 12 may use its own deprecated functions.
FLAGS = ["-Werror", "-fno-caret-diagnostics", "-Wno-unknown-warning-option", "-Wno-deprecated-declarations"]
CACHE_SECONDS = 30 * 24 * 3600
# A macro makes readability-duplicate-include forget the source before.
SEPARATOR = "#define HOPCAST_NEXT_SOURCE\n#undef HOPCAST_NEXT_SOURCE\n"


@dataclass(frozen=True)
class Job:
    sources: tuple[Path, ...]
    flags: tuple[str, ...]
    only_parses: bool = False

    def command(self, file: Path) -> list[str]:
        flags = [*self.flags, *FLAGS, *(["-Wshadow"] if len(self.sources) == 1 else [])]
        if self.only_parses:
            return [CLANG, "-fsyntax-only", str(file), *flags]
        # The path analyser spends minutes inside GoogleTest's macros.
        checks = ["--checks=-clang-analyzer-*"] if is_test(self.sources[0]) else []
        # A configuration that clang-tidy finds by itself and cannot read is passed over; a named one is an error.
        return [TIDY, "--quiet", f"--config-file={CONFIG}", *checks, str(file), "--", *flags]


def is_test(source: Path) -> bool:
    return source.name.endswith("_test.cpp")


def tasks_of(build: Path) -> Iterator[list[Job]]:
    """Yields the jobs, with the parses of sources that include much the same together."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = tuple(word for word in words[1:words.index("-o")] if word != "-Werror")
        if "-Wall" not in flags or "-w" in flags:  # generated, or frozen at a release
            continue
        sources = [Path(entry["file"])]
        if sources[0].parent.name == "Unity":
            sources = [Path(name) for name in re.findall(r'#include "(.*)"', sources[0].read_text())]
        for batch in ([each for each in sources if is_test(each) == wanted] for wanted in (False, True)):
            if batch:
                yield [Job(tuple(batch), flags)]
            if len(batch) > 1:
                batch.sort(key=lambda source: len(includes_of(source, build.parent)))
                half = len(batch) // 2 if len(batch) >= 14 else 0
                for alike in filter(None, (batch[:half], batch[half:])):
                    yield [Job((source,), flags, only_parses=True) for source in alike]


@cache
def includes_of(file: Path, root: Path) -> frozenset[str]:
    """Every header that a file names, directly or through the project's headers."""
    names = set(re.findall(r'^#include ([<"][^>"]*[>"])', re.sub(r"(?ms)^#if.*?^#endif", "", file.read_text()), re.M))
    own = [root / name[1:-1] for name in names if name.endswith('.hpp"')]
    return frozenset(names.union(*(includes_of(header, root) for header in own)))


@cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.exists() else ""


class Cache:
    """Remembers each job that passed, with the files that it read. Checkouts in other folders share it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.start = time.time()
        self.folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hopcast/tidy"
        self.folder.mkdir(parents=True, exist_ok=True)
        for old in self.folder.iterdir():
            if old.stat().st_mtime < self.start - CACHE_SECONDS:
                old.unlink(missing_ok=True)
        self.tools = [subprocess.check_output([TIDY, "--version"], text=True), digest(CONFIG), digest(Path(__file__))]

    def entry(self, job: Job) -> Path:
        words = [*self.tools, *job.command(Path()), *map(str, job.sources), *map(digest, job.sources)]
        return self.folder / hashlib.sha256("\n".join(words).replace(str(self.root), "").encode()).hexdigest()

    def has(self, job: Job) -> bool:
        entry = self.entry(job)
        return entry.exists() and all(digest(self.root / name) == old
                                      for name, old in json.loads(entry.read_text()).items())

    def add(self, job: Job, headers: list[str]) -> None:
        files = [*job.sources, *map(Path, headers)]
        if any(file.stat().st_mtime > self.start for file in files):
            return  # it was edited meanwhile, so the check may have seen another text
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as draft:
            json.dump({str(file).removeprefix(f"{self.root}/"): digest(file) for file in files}, draft)
        os.replace(draft.name, self.entry(job))


def run_listing(command: list[str], folder: Path) -> tuple[subprocess.CompletedProcess[str], list[str]]:
    """Runs Clang or clang-tidy, and returns the headers that it read too."""
    listing = folder / "headers"
    listing.write_text("")
    list_headers = ["-Xclang", "-header-include-file", "-Xclang", str(listing), "-Xclang", "-sys-header-deps"]
    ended = subprocess.run(command + list_headers, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return ended, listing.read_text().splitlines()


@dataclass(frozen=True)
class Prelude:
    """A precompiled header: its #includes, the flags that use it, and the files that went into it."""
    includes: frozenset[str] = frozenset()
    flags: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()


def prelude_for(jobs: list[Job], root: Path, folder: Path) -> Prelude:
    """Precompiles what the sources have in common, leaving out the quarter that include least."""
    if len(jobs) < 3:
        return Prelude()
    includes = sorted((includes_of(job.sources[0], root) for job in jobs), key=len)
    shared = frozenset.intersection(*includes[len(jobs) // 4:])
    source, output = folder / "prelude.hpp", folder / "prelude.pch"
    source.write_text("".join(f"#include {name}\n" for name in sorted(shared)))
    command = [word for word in jobs[0].command(source) if word != "-fsyntax-only"]
    ended, headers = run_listing([*command, "-fpch-instantiate-templates", "-o", str(output)], folder)
    # After a fault in a header, each source reports it.
    return Prelude(shared, ("-include-pch", str(output)), tuple(headers)) if ended.returncode == 0 else Prelude()


def run_task(jobs: list[Job], passed: Cache) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prelude = prelude_for(jobs, passed.root, folder)
        fits = [prelude.includes <= includes_of(job.sources[0], passed.root) for job in jobs]
        return all([run(job, prelude if fit else Prelude(), passed, folder) for job, fit in zip(jobs, fits)])


def run(job: Job, prelude: Prelude, passed: Cache, folder: Path) -> bool:
    pasted = folder / "batch.cpp"
    texts = [source.read_text() + SEPARATOR for source in job.sources]
    pasted.write_text("".join(texts))
    ended, headers = run_listing([*job.command(pasted if len(texts) > 1 else job.sources[0]), *prelude.flags], folder)
    if ended.returncode == 0:
        passed.add(job, [*prelude.headers, *headers])
        return True
    places = [f"{source}:{line + 1}" for source, text in zip(job.sources, texts) for line in range(text.count("\n"))]
    print(re.sub(re.escape(f"{pasted}:") + r"(\d+)", lambda match: places[int(match[1]) - 1], ended.stdout), flush=True)
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    build = parser.parse_args().build.resolve()
    passed = Cache(build.parent)
    tasks = list(tasks_of(build))
    if not tasks:
        sys.exit(f"{build} compiles none of Hopcast's sources")
    due = [jobs for task in tasks if (jobs := [job for job in task if not passed.has(job)])]
    due.sort(key=lambda jobs: -sum(len(job.sources) for job in jobs))
    print(f"tidy: {sum(map(len, due))} of {sum(map(len, tasks))} checks to run", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda jobs: run_task(jobs, passed), due))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
