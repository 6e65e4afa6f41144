#!/usr/bin/env python3
"""Times one command line on two builds of Hopcast, which take turns."""

import argparse
import statistics

from peers import HERE, absolute, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hopcast", type=absolute, default=HERE.parents[1] / "build/bin/hopcast")
    parser.add_argument("--repeats", type=int, default=1, choices=range(1, 100), metavar="N")
    parser.add_argument("earlier", type=absolute, help="the program of the earlier build")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="such as: run scenario.json")
    arguments = parser.parse_args()
    rounds = [[timed(program, *arguments.command) for program in (arguments.earlier, arguments.hopcast)]
              for _ in range(arguments.repeats)]
    earlier, today = (statistics.median_low(runs) for runs in zip(*rounds))
    for name, run in ("earlier", earlier), ("today", today):
        print(f"{name}: {run.seconds:.1f} s, {run.peak_bytes / 2 ** 30:.2f} GiB")
    print(f"ratio {earlier.seconds / today.seconds:.2f}")


if __name__ == "__main__":
    main()
