"""How long `memstore doctor` takes on a healthy machine with five agents.

docs/using/troubleshooting.md has the figures.
"""

import argparse
import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from installation import Installation

HOSTS = ("claude", "codex", "gemini", "cursor", "copilot")
TARGET_SECONDS = 2


def measure(installation, argv):
    """Wall and CPU seconds, the probes' included, and the output."""

    def cpu():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    started, used = time.monotonic(), cpu()
    done = subprocess.run(argv, env=installation.env, cwd=installation.repo, stdout=subprocess.PIPE, check=True)
    return time.monotonic() - started, cpu() - used, done.stdout


def check(output, memories):
    checks = json.loads(output)["checks"]
    probed = {(each["harness"], each["id"]) for each in checks if each["status"] == "ok"}
    counted = any(each["message"].startswith(f"{memories:,} memor") for each in checks)
    if not (counted and probed >= {(host, probe) for host in HOSTS for probe in ("hook", "mcp")}):
        sys.exit(f"Doctor left out a check: {output}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    if min(options.memories, options.runs) < 1:
        parser.error("--memories and --runs must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        installation.run("hooks", "install", *(f"--harness={host}" for host in HOSTS), capture_output=True)
        installation.fill(options.memories)
        size = os.path.getsize(installation.folders.database)
        doctor = [installation.program, "doctor", "--json"]
        cases = {"python -c pass": [installation.python, "-c", "pass"], "doctor": doctor}
        cases["doctor --deep"] = [*doctor, "--deep"]
        times = {name: [] for name in cases}
        for _ in range(1 + options.runs):
            for name, argv in cases.items():
                wall, cpu, output = measure(installation, argv)
                times[name].append((wall, cpu))
                if "doctor" in argv:
                    check(output, options.memories)
    medians = {name: [statistics.median(each) for each in zip(*runs[1:], strict=True)] for name, runs in times.items()}
    print(f"\nPython {platform.python_version()}, {options.memories:,} memories ({size // 2**20} MB)\n")
    print("| Process | Wall, s | CPU, s | CPU ratio |\n|---|---|---|---|")
    for name, (wall, cpu) in medians.items():
        print(f"| {name} | {wall:.2f} | {cpu:.3f} | {cpu / medians['python -c pass'][1]:.0f}x |")
    sys.exit(medians["doctor"][0] > TARGET_SECONDS)


if __name__ == "__main__":
    main()
