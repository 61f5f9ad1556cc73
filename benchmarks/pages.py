"""How long the pages take to answer with a large store, here and on a server.

docs/contributing/benchmarks.md has the method.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import httpx
import notes
import server
import years
from installation import Installation
from years import MARKER

from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Viewer
from setup_cli.server.app import open_state
from setup_cli.server.config import ServerConfig
from setup_cli.server.identity import people, sessions
from setup_cli.server.orgs import members
from tests.postgres import running_cluster

MOST_MILLISECONDS = 200


def cases(session, fact):
    """Each with its address, and something that the right answer holds."""
    common = notes.common_words(3).split()
    return [
        ("A static file", "pages.css", "--accent"),
        ("Memories", "memories", MARKER),
        ("Memories of all projects", "memories?project=*", MARKER),
        ("Their 100th page", "memories?project=*&page=100", "Page 100"),
        ("All rules", "memories?kind=rules", "Preference"),
        (
            "Filtered by project, kind, agent and date",
            "memories?project=example.com/acme/p2&kind=note&agent=Codex&since=2020-01-01",
            "match",
        ),
        ("Search, half a word", "memories?project=*&q=billing+stagi", MARKER),
        ("Search, common words", f"memories?project=*&q={'+'.join(common)}", "matches"),
        ("Search, no match", "memories?project=*&q=zzqqzz", "Nothing matches"),
        ("One memory", f"memory?id={fact}", MARKER),
        ("Conversations", "conversations?project=*", "turns"),
        ("One conversation", f"conversation?session={session}", "Recalled"),
        ("Review", "review?project=*", "Review"),
        ("Agents, before doctor's findings", "agents", "Memories recalled"),
        ("Team", "team", "Team"),
        ("The preview of forgetting", f"forget?id={fact}", MARKER),
    ]


def measure(base, chosen, runs, headers=None):
    """Each case's median, in milliseconds. The first round warms up."""
    times = {name: [] for name, *_ in chosen}
    with httpx.Client(trust_env=False, timeout=120, headers=headers) as client:
        for name, address, expected in chosen * (runs + 1):
            started, answer = time.perf_counter(), client.get(f"{base}/{address}")
            times[name].append((time.perf_counter() - started) * 1000)
            if answer.status_code != 200 or expected not in answer.text:
                sys.exit(f"{name}: wrong answer ({answer.status_code}): {answer.text[-2000:]}")
    return {name: median(found[1:]) for name, found in times.items()}


def on_this_machine(installation, count, runs):
    chosen = cases(*years.fill_home(installation.folders, installation.repo, count))
    command, place = [installation.program, "ui", "--no-browser"], {"env": installation.env, "cwd": installation.repo}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **place) as ui:
        try:
            return measure(ui.stdout.readline().strip().rpartition("/")[0], chosen, runs)
        finally:
            ui.terminate()


def on_a_server(folder, count, runs):
    """All of it is one member's, who therefore has the most to look through."""
    with ExitStack() as stack:
        url = stack.enter_context(running_cluster()).url()
        state = open_state(ServerConfig(public_url=server.PUBLIC_URL, database=url))
        database = stack.enter_context(closing(state.storage)).database()
        person = people.create_verified(database, "member@example.com")
        members.create_org(database, "acme")
        members.add(database, "acme", person.id)
        places = [(f"example.com/acme/p{number}", {}) for number in range(years.PROJECTS)]
        chosen = cases(*years.fill(Engine(database, Viewer("acme", person.id)), count, places))
        database.execute("VACUUM ANALYZE")
        base = f"http://127.0.0.1:{server.start_replica(stack, url, folder).port}/orgs/acme"
        cookie = f"__Host-memstore_session={sessions.start(database, person.id)}"
        return measure(base, [case for case in chosen if case[1] != "agents"], runs, {"Cookie": cookie})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000, help="in the larger stores; the other has a tenth")
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    count, runs = options.memories, options.runs
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        few = on_this_machine(installation.with_another_store("small"), count // 10, runs)
        many, served = on_this_machine(installation, count, runs), on_a_server(folder, count, runs)
    print(f"| Page | {count // 10:,} memories | {count:,} | Growth | {count:,} on PostgreSQL |\n{'|---' * 5}|")
    for name, usual in many.items():
        remote = f"{served[name]:.0f} ms" if name in served else ""
        print(f"| {name} | {few[name]:.0f} ms | {usual:.0f} ms | {usual / few[name]:.1f}x | {remote} |")
    if missed := [name for name in many if max(many[name], served.get(name, 0)) > MOST_MILLISECONDS]:
        sys.exit(f"Over {MOST_MILLISECONDS} ms: {', '.join(missed)}")


if __name__ == "__main__":
    main()
