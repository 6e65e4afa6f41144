#!/usr/bin/env python3
"""Downloads the files that a study's sources.csv lists into the study's folder."""

import argparse
import csv
import functools
import io
import re
import statistics
import sys
import tarfile
import urllib.parse
import urllib.request
from pathlib import Path

SCHEDULE = re.compile(r"(?P<name>[a-z]+)(-(?P<algorithm>[a-z]+))?_n(?P<nodes>\d+)_ppn1_(?P<size>\d+)B\.csv")


class Refusal(Exception):
    pass


@functools.cache
def fetch(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return bytes(response.read())
    except OSError as error:
        raise Refusal(f"cannot fetch {url}: {error}") from error


def content_of(source: dict[str, str], host: str) -> bytes:
    url = "/".join([host, source["repository"], source["commit"], urllib.parse.quote(source["path"])])
    if not source["member"]:
        return fetch(url)
    try:
        with tarfile.open(fileobj=io.BytesIO(fetch(url))) as archive:
            if member := archive.extractfile(source["member"]):
                return member.read()
    except (tarfile.TarError, KeyError) as error:
        raise Refusal(f"{url}: {error}") from error
    raise Refusal(f"{source['member']} in {url} is no file")


def slowest_rank(file: Path, ranks: int) -> float:
    """The median over iterations, each of which is a row with the size and then every rank's time."""
    rows = [re.split(r"[\s,]+", line.strip(" \t,")) for line in file.read_text().splitlines() if line[:1].isdigit()]
    if not rows or any(len(row) != ranks + 1 for row in rows):
        raise Refusal(f"{file}: each row should have a size and {ranks} times")
    return statistics.median(max(map(float, row[1:])) for row in rows)


def schedules_of(files: list[Path]) -> list[str]:
    """Rows of measurement CSV for the files of De Sensi et al., which time one schedule each."""
    rows = []
    for file in files:
        if found := SCHEDULE.fullmatch(file.name):
            name, nodes, size = found["name"], int(found["nodes"]), int(found["size"])
            if name == "ring":  # its size is that of all steps together
                name, size = "ring-shift", size // nodes
            rows.append(f"{name},{found['algorithm'] or ''},{nodes},1,{size},max,{slowest_rank(file, nodes):.3f}")
    return rows


def download(folder: Path, host: str) -> None:
    with open(folder / "sources.csv", encoding="utf-8-sig", newline="") as listing:
        sources = list(csv.DictReader(listing))
    for source in sources:
        if Path(source["file"]).name != source["file"]:
            raise Refusal(f"{source['file']} would lie outside {folder}")
    files = [folder / source["file"] for source in sources]
    for file, source in zip(files, sources):
        if not file.exists():
            print(f"{file.name} from {source['repository']}", file=sys.stderr)
            partial = file.with_name(file.name + ".part")
            partial.write_bytes(content_of(source, host))
            partial.replace(file)
    if rows := schedules_of(files):
        header = "benchmark,algorithm,nodes,ranks_per_node,size_bytes,statistic,time_us"
        (folder / "schedules.csv").write_text("\n".join([header, *rows, ""]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Files that are there already stay as they are.")
    parser.add_argument("studies", nargs="+", type=Path, metavar="STUDY", help="a study's folder, or its study.json")
    parser.add_argument("--host", default="https://raw.githubusercontent.com",
                        help="a mirror that serves HOST/REPOSITORY/COMMIT/PATH")
    arguments = parser.parse_args()
    try:
        for study in arguments.studies:
            download(study.parent if study.is_file() else study, arguments.host.rstrip("/"))
    except (Refusal, OSError, ValueError) as error:
        print(f"download_study: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
