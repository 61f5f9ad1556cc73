"""Setup on a 10 MB `.claude.json`, as a ratio to setup on a small one.

docs/contributing/benchmarks.md has the method.
"""

import argparse
import json
import platform
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import notes
from installation import Installation

TARGET = 2


def state_file(size):
    """As Claude Code writes it: settings, counters and the last prompts for each project that it was started in."""
    chance, projects, written = random.Random(0), {}, 0
    prompts = list(notes.generate(2000))
    while written < size:
        project = {
            "allowedTools": [],
            "history": [{"display": text, "pastedContents": {}} for text in chance.sample(prompts, 20)],
            "mcpServers": {},
            "hasTrustDialogAccepted": True,
            "exampleFiles": ["main.py", "README.md"],
            # One such character makes Python hold the whole text in four bytes a character.
            "lastSessionSummary": "Ready to ship 🚀",
            "lastCost": chance.random(),
            "lastDuration": chance.randrange(10**6),
        }
        projects[f"/home/dev/src/project-{len(projects)}"] = project
        written += len(json.dumps({"projects": {"": project}}, indent=2))
    return json.dumps({"numStartups": 412, "projects": projects, "userID": "0"}, indent=2, ensure_ascii=False).encode()


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(installation, content):
    """Wall and CPU seconds of a first setup, doctor's probes included."""
    path = Path(installation.env["HOME"], ".claude.json")
    path.write_bytes(content)
    quiet = {"stdin": subprocess.DEVNULL, "capture_output": True}
    started, used = time.monotonic(), cpu_seconds()
    installation.run("setup", "--harness", "claude", "--yes", **quiet)
    taken = time.monotonic() - started, cpu_seconds() - used
    if "memstore" not in json.loads(path.read_bytes())["mcpServers"]:
        sys.exit("Setup did not add its entry.")
    installation.run("uninstall", "--yes", **quiet)
    if path.read_bytes() != content:
        sys.exit("Uninstall did not restore the file.")
    return taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=10)
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    if min(options.megabytes, options.runs) < 1:
        parser.error("--megabytes and --runs must be at least 1")
    contents = [state_file(1), state_file(options.megabytes * 2**20)]
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        _, *rounds = ([measure(installation, content) for content in contents] for _ in range(1 + options.runs))
    small, large = ([*map(statistics.median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True))
    print(f"\nPython {platform.python_version()}, medians of {options.runs} runs\n")
    print("| `.claude.json` | Wall, s | CPU, s | Wall ratio | CPU ratio |\n|---|---|---|---|---|")
    for content, (wall, cpu) in zip(contents, (small, large), strict=True):
        print(f"| {len(content):,} bytes | {wall:.2f} | {cpu:.2f} | {wall / small[0]:.2f}x | {cpu / small[1]:.2f}x |")
    sys.exit(max(large[0] / small[0], large[1] / small[1]) >= TARGET)


if __name__ == "__main__":
    main()
