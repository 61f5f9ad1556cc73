"""`memstore forget ID` at 10,000 turns and at 100,000, here and on a team's server, while someone else writes."""

import argparse
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

import server
import years
from installation import Case, Installation

from setup_cli.base import clock, projects
from setup_cli.base.contexts import Contexts, Team
from setup_cli.memory import episodes, stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import GENERAL, Viewer
from setup_cli.server.app import open_state
from setup_cli.server.config import ServerConfig
from setup_cli.server.identity import people, tokens
from setup_cli.server.orgs import members
from setup_cli.state import spool
from tests.backends.team.support import sign_in_with_token
from tests.postgres import running_cluster

MOST_TIMES, MOST_MEGABYTES, MOST_WAIT = 3, 100, 1
ROUNDS = 5


def plant(store, project, applies_to):
    """Store a memory and a turn that quotes it. Returns its id and a word of it."""
    word = "".join(secrets.choice("bcdfghjkmnpvw") for _ in range(24))
    text, at = f"The alarm code of the staging cluster is {word}", clock.now()
    turn = episodes.new(secrets.token_hex(8), f"Asked: Note: {text}", "conversation", project, session="s", at=at)
    store.put([turn])
    report = {"session": "s", "harness": "claude", "project": project, "at": at, "has_ended": True, "served": []}
    store.record(report, [{**turn, "kind": "trace"}])
    # The index leaves out the start that a word shares with the one before it.
    return store.remember(episodes.statement(text, applies_to, source="benchmark"))["statement"]["id"], word[8:]


def join(folders, team, token):
    sign_in_with_token(folders, team.server, token)
    contexts = Contexts(folders)
    contexts.add(team)
    contexts.save()


def is_in_files(word, folder):
    """By another process: closing the store's file would drop this one's locks on it."""
    return subprocess.run(["grep", "-raqF", word, folder]).returncode != 1


@contextmanager
def writing(write, waits):
    stop, failures = threading.Event(), []

    def run():
        while not stop.wait(0.1):
            started = time.perf_counter()
            try:
                write()
            except Exception as error:
                failures.append(error)
            waits.append(time.perf_counter() - started)

    (thread := threading.Thread(target=run)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    if failures:
        sys.exit(f"A writer failed: {failures[0]}")


class Place:
    def forget(self, key):
        command = ["/bin/sh", "-c", 'exec "$0" forget --yes "$1" 2>&1', self.installation.program, key]
        return Case("forget", self.installation, command, str, lambda reply: "Forgot 1 memory" in reply)

    def plant(self):
        return plant(self.store, self.project, self.applies_to)

    def peak_megabytes(self):
        return self.forget(self.plant()[0]).peak_megabytes()


class Embedded(Place):
    applies_to = GENERAL  # The worst case: any trace may quote it.

    def __init__(self, stack, installation, turns):
        self.installation = installation.with_another_store(turns)
        folders = self.installation.folders
        years.fill_home(folders, installation.repo, turns)
        self.project = projects.at(folders, str(installation.repo)).name
        self.store = stack.enter_context(stores.local(folders))
        self.installation.run("remember", "The first command indexes the files that are named", capture_output=True)

    def write(self):
        """As the worker does, with the queue's lock."""
        with spool.locked(self.installation.folders):
            self.store.remember(episodes.statement(secrets.token_hex(8), self.project, source="benchmark"))

    def holds(self, word):
        return is_in_files(word, self.installation.folders.data)


class Served(Place):
    """The writer is the same person, since on PostgreSQL nobody else has to wait."""

    project = applies_to = server.PROJECT

    def __init__(self, stack, installation, url, turns):
        (folder := installation.repo.with_name(f"server-{turns}")).mkdir()
        self.folder, self.is_sqlite = folder, not url
        state = open_state(ServerConfig(public_url=server.PUBLIC_URL, database=(url := url or str(folder / "team.db"))))
        database = stack.enter_context(closing(state.storage)).database()
        members.create_org(database, "acme")
        person = people.create_verified(database, "person@example.com")
        members.add(database, "acme", person.id, members.MEMBER)
        self.store = Engine(database, Viewer("acme", person.id))
        others = [f"example.com/acme/p{number}" for number in range(1, years.PROJECTS)]
        years.fill(self.store, turns, [(name, {}) for name in (self.project, *others)])
        if not self.is_sqlite:
            database.execute("ANALYZE")
        self.replica = server.start_replica(stack, url, str(folder))
        token = tokens.issue(database, state.config, person.id).access_token
        self.installation = installation.with_another_store(turns)
        join(
            self.installation.folders,
            Team(f"http://127.0.0.1:{self.replica.port}", "acme", person.id, person.email, ["example.com/acme"]),
            token,
        )
        self.installation.run("list", capture_output=True)
        self.write = server.Client(0, token, [self.replica.port]).remember
        self.write()
        self.at_rest = self._megabytes("VmRSS")

    def holds(self, word):
        """PostgreSQL's files keep a deleted row until it vacuums, so there the tables are asked."""
        if self.is_sqlite:
            return is_in_files(word, self.folder)
        sql = "SELECT 1 FROM episodes WHERE text LIKE ? UNION SELECT 1 FROM traces WHERE text LIKE ?"
        return bool(self.store.database.execute(sql, [f"%{word}%"] * 2))

    def peak_megabytes(self):
        """The command's, or the server's above its size at rest."""
        return max(super().peak_megabytes(), self._megabytes("VmHWM") - self.at_rest)

    def _megabytes(self, name):
        status = Path(f"/proc/{self.replica.pid}/status").read_text()
        return int(status.partition(f"{name}:")[2].split()[0]) * 1024 / 1e6


def measure(name, small, large):
    """Print a row, and return whether it is within the limits."""
    runs, waits = {small: [], large: []}, []
    for each in (small, large) * ROUNDS:
        key, word = each.plant()
        if not each.holds(word):
            sys.exit(f"{name}: the text was not found before it was forgotten.")
        runs[each].append(case := each.forget(key))
        with writing(each.write, waits):
            case.measure()
        if each.holds(word):
            sys.exit(f"{name}: the forgotten text is still there.")
    before, after = (median(case.wall_seconds[0] for case in cases) for cases in runs.values())
    cpu_before, cpu_after = (median(case.cpu_seconds[0] for case in cases) for cases in runs.values())
    cpu, peak = f"{cpu_after / cpu_before:.1f}" if isinstance(large, Embedded) else "", large.peak_megabytes()
    print(f"| {name} | {before:.2f} | {after:.2f} | {after / before:.1f} | {cpu} | {peak:.0f} | {max(waits):.2f} |")
    return after / before <= MOST_TIMES and peak < MOST_MEGABYTES and max(waits) <= MOST_WAIT


def main():
    places = ("embedded", "sqlite", "postgresql")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100_000, help="in the larger store; the other has a tenth")
    parser.add_argument("--only", choices=places)
    options = parser.parse_args()
    sizes, results = (options.turns // 10, options.turns), []
    print(f"| Store | {sizes[0]:,}, s | {sizes[1]:,}, s | Times | In CPU | Peak, MB | Longest write, s |")
    print("|---" * 7 + "|")
    for place in [options.only] if options.only else places:
        with ExitStack() as stack:
            installation = Installation(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            if place == "embedded":
                pair = [Embedded(stack, installation, turns) for turns in sizes]
            else:
                remote = ["remote", "add", "origin", f"https://{server.PROJECT}.git"]
                subprocess.run(["git", "-C", installation.repo, *remote], check=True)
                cluster = place == "postgresql" and stack.enter_context(running_cluster(durable=True))
                urls = [cluster and stack.enter_context(cluster.database()) for _ in sizes]
                pair = [Served(stack, installation, url, turns) for url, turns in zip(urls, sizes, strict=True)]
            results.append(measure(place, *pair))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
