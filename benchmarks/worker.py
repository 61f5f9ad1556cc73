"""The worker's whole-process CPU for one turn at the end of a long transcript, as a ratio to that in a short one."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import transcripts

from setup_cli.base.paths import Folders
from setup_cli.service import run_worker
from setup_cli.state import spool

SHORT_MEGABYTES = 0.25
WORST_ACCEPTED = 1.3


class Home:
    def __init__(self, folder, megabytes):
        self.folder = folder
        self.megabytes = megabytes
        self.turns = transcripts.write(folder, "followed", megabytes)
        data = str(folder / ".local/share/memstore")
        self.folders = Folders(data, data)
        transcripts.cost_of([transcripts.MEMSTORE, "import", "sessions", "--yes"], folder)

    def hook(self, session, name, **fields):
        path = str(transcripts.path_of(self.folder, session))
        payload = {"session_id": session, "transcript_path": path, "cwd": str(self.folder), "hook_event_name": name}
        command = [transcripts.MEMSTORE, "hook", "--harness", "claude"]
        given = json.dumps(payload | fields).encode()
        subprocess.run(command, input=given, env={"HOME": str(self.folder)}, stdout=subprocess.DEVNULL, check=True)

    def turn(self, session):
        """The worker's CPU seconds and peak megabytes."""
        self.turns += 1
        before = transcripts.count_notes(self.folder)
        with spool.locked(self.folders):  # So that the hooks leave the work to the process that is measured.
            self.hook(session, "UserPromptSubmit", prompt=transcripts.prompt(self.turns))
            transcripts.add_turn(self.folder, session, self.turns)
            self.hook(session, "PostToolUse", tool_name="Bash", tool_input={"command": "rg post"})
            self.hook(session, "Stop", last_assistant_message=transcripts.ANSWER)
            if len(spool.waiting(self.folders)) != 2:
                sys.exit("Only the prompt and the end of the turn should be queued")
        cost = transcripts.cost_of([sys.executable, "-P", "-m", run_worker.__name__], self.folder)
        if spool.waiting(self.folders) or transcripts.count_notes(self.folder) <= before:
            sys.exit("The turn was not stored")
        return cost

    def next_turn(self):
        return self.turn("followed")

    def first_turn(self):
        session = f"resumed-{self.turns}"
        transcripts.write(self.folder, session, self.megabytes)
        cost = self.turn(session)
        transcripts.path_of(self.folder, session).unlink()
        return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    if min(options.megabytes, options.runs) < 1:
        parser.error("--megabytes and --runs must be at least 1")
    cases = {"A turn in a known conversation": Home.next_turn, "The first turn of a resumed one": Home.first_turn}
    print(
        f"| Work | CPU at {SHORT_MEGABYTES} MB, ms | At {options.megabytes:,} MB | Ratio | Peak MB |\n"
        + "|---" * 5
        + "|"
    )
    worst = 0
    with tempfile.TemporaryDirectory() as folder:
        homes = [Home(Path(folder, str(size)), size) for size in (SHORT_MEGABYTES, options.megabytes)]
        for name, case in cases.items():
            runs = [[case(home) for home in homes] for _ in range(options.runs)]
            short, long = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
            peak, worst = max(run[1][1] for run in runs), max(worst, long / short)
            print(f"| {name} | {short * 1000:.0f} | {long * 1000:.0f} | {long / short:.2f}x | {peak:.0f} |", flush=True)
    sys.exit(worst > WORST_ACCEPTED)


if __name__ == "__main__":
    main()
