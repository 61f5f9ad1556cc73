"""How fast `import sessions` reads, against parsing the same JSON and nothing more, and its peak memory."""

import argparse
import json
import sys
import tempfile
import time

import transcripts

# Of the peak memory, over that for a twentieth of the size.
MOST_GROWTH = 1.2


def seconds_to_parse(path):
    started = time.process_time()
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
    return time.process_time() - started


def measure(megabytes, conversations):
    with tempfile.TemporaryDirectory() as home:
        turns = sum(transcripts.write(home, number, megabytes / conversations) for number in range(conversations))
        paths = [transcripts.path_of(home, number) for number in range(conversations)]
        size, parsing = sum(path.stat().st_size for path in paths) / 1e6, sum(map(seconds_to_parse, paths))
        started = time.monotonic()
        cpu, peak = transcripts.cost_of([transcripts.MEMSTORE, "import", "sessions", "--yes"], home)
        wall = time.monotonic() - started
        if (notes := transcripts.count_notes(home)) != turns:
            sys.exit(f"{turns:,} turns gave {notes:,} notes")
    figures = f"{size / wall:.1f} | {size / cpu:.1f} | {cpu / parsing:.0f}x | {peak:.0f}"
    print(f"| {size:,.0f} | {conversations:,} | {figures} |", flush=True)
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200, help="1000 for a gigabyte")
    megabytes = parser.parse_args().megabytes
    if megabytes < 1:
        parser.error("--megabytes must be at least 1")
    print("| MB | Conversations | MB/s | MB per CPU second | CPU to parsing alone | Peak MB |\n" + "|---" * 6 + "|")
    small = measure(megabytes / 20, 1)
    largest = max(measure(megabytes, 1), measure(megabytes, megabytes))
    sys.exit(largest / small > MOST_GROWTH)


if __name__ == "__main__":
    main()
