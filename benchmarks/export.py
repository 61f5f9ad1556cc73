"""What `memstore export` costs for ten times the store: its CPU as a ratio, and its peak memory."""

import argparse
import sys
import tempfile
from pathlib import Path

import years
from installation import WARM_UP_ROUNDS, Case, Installation

MOST_GROWTH = 11
# SQLite's cache and the allocator's slack vary by this much.
MOST_MEMORY_GROWTH = 1.2


def case(installation, turns):
    years.fill_home(installation.folders, installation.repo, turns)
    file = Path(installation.folders.data, "export.jsonl")

    def is_whole(_):
        with file.open(encoding="utf-8") as lines:
            return sum('"trace": ' in line for line in lines) == turns

    return Case(f"{turns:,} turns", installation, [installation.program, "export", "--force", file], str, is_whole)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100_000, help="in the larger store; the other has a tenth")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        cases = [case(installation.with_another_store("small"), options.turns // 10), case(installation, options.turns)]
        for each in cases * (WARM_UP_ROUNDS + options.runs):
            each.measure()
        peaks = [each.peak_megabytes() for each in cases]
    print("| Store | CPU | Ratio | Peak MB |\n|---|---|---|---|")
    for each, peak in zip(cases, peaks, strict=True):
        print(f"| {each.name} | {each.cpu:.1f} s | {each.cpu / cases[0].cpu:.1f}x | {peak:.0f} |")
    if cases[1].cpu > MOST_GROWTH * cases[0].cpu or peaks[1] > MOST_MEMORY_GROWTH * peaks[0]:
        sys.exit(f"Missed: at most {MOST_GROWTH}x the CPU, and {MOST_MEMORY_GROWTH}x the memory")


if __name__ == "__main__":
    main()
