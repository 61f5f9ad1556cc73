"""How fast `import sessions` reads, against parsing the same JSON and nothing more, and its peak memory.

With --against, its CPU for many ordinary conversations instead, as a ratio to that of an earlier commit.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import transcripts
import workdays
import years
from installation import PROJECT, installed

# Of the peak memory, over that for a twentieth of the size.
MOST_GROWTH = 1.2
# Of the CPU that the release, a3f20cd, takes.
TARGET = 1 / 3
PROJECTS = 50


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


def write_conversations(home, count):
    writer, began = workdays.Writer(), time.time() - 29 * 86400
    for number in range(PROJECTS):
        subprocess.run(["git", "init", "--quiet", root := home / "projects" / f"p{number}"], check=True)
        subprocess.run(["git", "-C", root, "remote", "add", "origin", f"https://example.com/p{number}"], check=True)
    for number in range(count):
        root = home / "projects" / f"p{number % PROJECTS}"
        transcript = workdays.Transcript(home, root, f"session-{number}", began + number * 28 * 86400 / count)
        for _ in range(years.TURNS_IN_A_SESSION):
            transcript.add_turn(writer.prompt(), writer.calls(root), writer.answer())
        os.utime(transcript.path, (transcript.at, transcript.at))


def seconds_to_import(program, home, turns):
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "MEMSTORE_HOME": str(home / "data")}
    cpu, _ = transcripts.cost_of([program, "import", "sessions", "--yes"], home, env)
    exported = subprocess.run([program, "export"], env=env, cwd=home, capture_output=True, check=True).stdout
    notes = [row["text"] for row in map(json.loads, exported.splitlines()) if row.get("kind") == "conversation"]
    if (stored := sum("tests pass." in note for note in notes)) != turns:
        sys.exit(f"{program} stored {stored:,} of {turns:,} turns with their answers")
    shutil.rmtree(home / "data")
    return cpu


def against(commit, turns, runs):
    """Print the table, and return the ratio."""
    archive = subprocess.run(["git", "archive", commit], cwd=PROJECT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"This clone has no commit {commit}.")
    with tempfile.TemporaryDirectory() as name:
        folder, conversations = Path(name).resolve(), -(-turns // years.TURNS_IN_A_SESSION)
        (folder / "source").mkdir()
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder / "source", check=True)
        programs = [installed(folder / "source", folder / "then"), installed(PROJECT, folder / "now")]
        home, turns = folder / "home", conversations * years.TURNS_IN_A_SESSION
        write_conversations(home, conversations)
        paths = list(home.glob(".claude/projects/*/*.jsonl"))
        size, parsing = sum(path.stat().st_size for path in paths) / 1e6, sum(map(seconds_to_parse, paths))
        seconds = [[seconds_to_import(program, home, turns) for program in programs] for _ in range(runs)]
    then, now = map(statistics.median, zip(*seconds, strict=True))
    print(f"| Turns | MB | CPU at {commit}, s | Now | Ratio | Parsing the JSON alone, s |\n" + "|---" * 6 + "|")
    print(f"| {turns:,} | {size:,.0f} | {then:.1f} | {now:.1f} | {now / then:.2f}x | {parsing:.1f} |")
    return now / then


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200, help="1000 for a gigabyte")
    parser.add_argument("--against", metavar="COMMIT", help="a3f20cd for the release")
    parser.add_argument("--turns", type=int, default=10_000, help="with --against")
    parser.add_argument("--runs", type=int, default=3, help="with --against")
    options = parser.parse_args()
    if min(megabytes := options.megabytes, options.turns, options.runs) < 1:
        parser.error("--megabytes, --turns and --runs must be at least 1")
    if options.against:
        is_missed = against(options.against, options.turns, options.runs) > TARGET
        sys.exit(f"Missed: it takes over {TARGET:.2f}x that commit's CPU" if is_missed else 0)
    print("| MB | Conversations | MB/s | MB per CPU second | CPU to parsing alone | Peak MB |\n" + "|---" * 6 + "|")
    small = measure(megabytes / 20, 1)
    largest = max(measure(megabytes, 1), measure(megabytes, megabytes))
    sys.exit(largest / small > MOST_GROWTH)


if __name__ == "__main__":
    main()
