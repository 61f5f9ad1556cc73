"""What a sync costs with a large store, as a ratio to a small one. docs/contributing/benchmarks.md has the method."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import notes

from setup_cli.base import clock
from setup_cli.base.paths import Folders
from setup_cli.memory import episodes, stores
from setup_cli.memory.learning import traces

MEMSTORE = Path(sys.executable).with_name("memstore")
SMALL = 1_000
WORST_ACCEPTED = 1.5
TURNS_IN_A_SESSION = 20
PROJECTS = 50
# A child's peak starts at its parent's size, so a small parent runs it, and prints its CPU seconds and peak.
_MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
sys.exit(bool(status))
"""


class Machine:
    def __init__(self, home):
        home.mkdir(parents=True)
        self.home, data = home, str(home / "data")
        self.folders = Folders(data, data, chosen_by_variable=True)
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "MEMSTORE_HOME": data}

    def run(self, *arguments, stdin=""):
        """Sets `output` and `report`, and returns the wall seconds, the CPU seconds with git's, and the peak in MB."""
        command, started = [sys.executable, "-S", "-c", _MEASURE, MEMSTORE, *arguments], time.perf_counter()
        done = subprocess.run(command, input=stdin, env=self.env, cwd=self.home, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        *self.output, usage = done.stdout.splitlines()
        self.report = done.stderr
        return time.perf_counter() - started, *map(float, usage.split())

    def talk(self, first, count, texts):
        """Turns with their traces and sessions, as the worker stores them. Every tenth memory is a note."""
        with stores.local(self.folders) as store:
            for start in range(first, first + count, TURNS_IN_A_SESSION):
                number, made = start // TURNS_IN_A_SESSION, []
                project, session, at = f"example.com/acme/p{number % PROJECTS}", f"session-{number}", clock.now()
                for each in range(start, min(start + TURNS_IN_A_SESSION, first + count)):
                    kind = "note" if each % 10 == 9 and count > 1 else "conversation"
                    text = next(texts) if kind == "note" else f"Asked: {next(texts)}\nAnswered: {next(texts)}"
                    made.append(episodes.new(episodes.stable_id(each), text, kind, project, session=session, at=at))
                call = traces.Call(traces.SHELL, "pytest -q", "212 passed in 9.41s")
                turns = [each for each in made if each["kind"] == "conversation"]
                turns = [{**each, "text": traces.write(each["text"][7:200], [call] * 3, "Done.")} for each in turns]
                store.put(made)
                report = {"session": session, "harness": "claude", "project": project, "at": at, "served": []}
                store.record({**report, "has_ended": True}, turns)

    def count(self):
        with stores.local(self.folders) as store:
            return store.count_where(("true", []))


class Pair:
    """Two machines that share so many memories."""

    def __init__(self, folder, count, *, is_git):
        self.laptop, self.desktop, self.place = (
            Machine(folder / "laptop"),
            Machine(folder / "desktop"),
            folder / "place",
        )
        self.count, self.texts = count, notes.generate(3 * count)
        self.laptop.talk(0, count, self.texts)
        self.store_before = os.path.getsize(self.laptop.folders.database)
        if is_git:
            subprocess.run(["git", "init", "--quiet", "--bare", self.place], check=True)
        location = self.place.as_uri() if is_git else self.place
        self.init = self.laptop.run("sync", "init", location)
        self.size = sum(path.stat().st_size for path in self.place.rglob("*") if path.is_file())
        self.join = self.desktop.run("sync", "join", location, "--key-stdin", stdin=self.laptop.output[0])
        for machine in (self.laptop, self.desktop):
            machine.run("sync")

    def costs(self):
        idle = self.laptop.run("sync")
        if "0 changes received, 0 sent" not in self.laptop.report:
            sys.exit(f"There should have been nothing new: {self.laptop.report}")
        self.laptop.talk(self.count, 1, self.texts)
        self.count += 1
        sending, receiving = self.laptop.run("sync"), self.desktop.run("sync")
        if self.desktop.count() != self.count:
            sys.exit("The turn did not arrive")
        return {"Nothing new": idle, "Sending one turn": sending, "Receiving one turn": receiving}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    if options.memories < SMALL or options.runs < 1:
        parser.error(f"--memories must be at least {SMALL}, and --runs at least 1")
    worst = 0
    for name in ("folder", "git"):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            os.environ["HOME"] = str(folder)
            sizes = {"small": SMALL, "large": options.memories}
            _, large = pairs = [Pair(folder / each, count, is_git=name == "git") for each, count in sizes.items()]
            growth = os.path.getsize(large.laptop.folders.database) / large.store_before
            print(
                f"\n{name}: {large.size / 1e6:.0f} MB at the location, for a store of {large.store_before / 1e6:.0f} MB"
            )
            print(f"The store grew to {growth:.2f}x.")
            for command, (wall, _, peak) in (("init", large.init), ("join", large.join)):
                print(f"{command}: {wall:.0f} s, peak {peak:.0f} MB")
            runs = [[pair.costs() for pair in pairs] for _ in range(options.runs)]
        print(
            f"| Sync | Time at {SMALL:,} | At {options.memories:,} | CPU at {options.memories:,} |\n" + "|---" * 4 + "|"
        )
        for case in runs[0][0]:
            wall, cpu = ([statistics.median(run[side][case][at] for run in runs) for side in (0, 1)] for at in (0, 1))
            print(
                f"| {case} | {wall[0] * 1000:.0f} ms | {wall[1] / wall[0]:.2f}x | {cpu[1] / cpu[0]:.2f}x |", flush=True
            )
            worst = max(worst, wall[1] / wall[0], cpu[1] / cpu[0])
    sys.exit(worst > WORST_ACCEPTED)


if __name__ == "__main__":
    main()
