"""Two replicas on PostgreSQL under 50 clients, and one of them killed.

docs/contributing/benchmarks.md has the method.
"""

import argparse
import http.client
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import notes
import years

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Viewer
from setup_cli.server.app import open_state
from setup_cli.server.config import ServerConfig
from setup_cli.server.identity import people, tokens
from setup_cli.server.orgs import members
from tests.postgres import running_cluster

CLIENTS = 50
TURNS = 100_000
LEAST_SHARE = 0.08
TURNS_TO_A_SHARED_MEMORY = 5
PUBLIC_URL = "https://memstore.test"
PROJECT = "example.com/acme/app"
BARE_ROUTE = "/.well-known/oauth-protected-resource"


class Team:
    """Stands for the store that `years.fill` writes to, and deals its conversations out to the people in turn."""

    def __init__(self, engines):
        # Two each, since every other one is in PROJECT.
        self.speakers = itertools.cycle(engine for engine in engines for _ in range(2))
        self.texts = notes.generate(10**9, seed=1)

    def put(self, conversation):
        self.engine = next(self.speakers)
        self.engine.put(conversation)
        with self.engine.transaction():
            for text in itertools.islice(self.texts, years.TURNS_IN_A_SESSION // TURNS_TO_A_SHARED_MEMORY):
                self.engine.write(episodes.statement(text, PROJECT, source="benchmark", audience="team"))

    def record(self, report, traces):
        self.engine.record(report, traces)

    def remember(self, statement):
        return self.engine.remember(statement)


def fill(state, turns):
    """Returns each person's token. Half of the turns, and all that is the team's, are in PROJECT."""
    database, engines, issued = state.storage.database(), [], []
    members.create_org(database, "acme")
    for number in range(CLIENTS):
        person = people.create_verified(database, f"person{number}@example.com")
        members.add(database, "acme", person.id, members.MEMBER)
        issued.append(tokens.issue(database, state.config, person.id).access_token)
        engines.append(Engine(database, Viewer("acme", person.id)))
    projects = [PROJECT, *(f"example.com/acme/p{number}" for number in range(1, years.PROJECTS))]
    years.fill(Team(engines), turns, [(name, {}) for name in projects])
    database.execute("VACUUM ANALYZE")
    return issued


def start_replica(stack, url, home):
    env = {"HOME": home, "MEMSTORE_DATABASE": url, "MEMSTORE_REQUESTS_PER_MINUTE": "0", "PATH": os.environ["PATH"]}
    command = [Path(sys.executable).with_name("memstore"), "serve", "--port", "0", "--public-url", PUBLIC_URL]
    replica = stack.enter_context(subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
    stack.callback(replica.terminate)
    replica.port = int(replica.stdout.readline().rpartition(b":")[2])
    return replica


class Client:
    def __init__(self, number, token, ports):
        self.number, self.token, self.ports = number, token, ports
        self.chance = random.Random(number)
        self.texts = notes.generate(10**9, seed=1000 + number)
        self.queries = [" ".join(self.chance.sample(next(self.texts).split(), 6)) for _ in range(200)]
        self.replica = number % len(ports)
        self.connection = None
        self.acknowledged = []
        self.retries = 0

    def bare(self):
        self._send("GET", BARE_ROUTE, None)

    def search(self):
        self.find(self.chance.choice(self.queries))

    def find(self, query):
        return self._call("search", {"query": query, "projects": [PROJECT, "(general)"]})

    def remember(self):
        statement = episodes.statement(next(self.texts), PROJECT, source="benchmark")
        self._call("remember", {"episodes": [statement]})
        self.acknowledged.append(statement["id"])

    def _call(self, operation, body):
        return self._send("POST", f"/api/orgs/acme/memory/{operation}", json.dumps(body))

    def _send(self, method, path, body):
        """A broken connection is retried on the other replica, as behind a load balancer."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        for _ in range(3):
            self.connection = self.connection or http.client.HTTPConnection("127.0.0.1", self.ports[self.replica], 60)
            try:
                self.connection.request(method, path, body, headers)
                response = self.connection.getresponse()
                answer = response.read()
            except (OSError, http.client.HTTPException):
                self.connection, self.replica = None, (self.replica + 1) % len(self.ports)
                self.retries += 1
                continue
            if response.status != 200:
                raise RuntimeError(f"{path}: HTTP {response.status} {answer[:200]}")
            return answer
        raise RuntimeError("no replica answers")


def load(clients, action, seconds):
    """Requests a second, and the 95th percentile of their wall time in ms."""

    def run(client):
        times = []
        while (started := time.monotonic()) < deadline:
            action(client)
            times.append(time.monotonic() - started)
        return times

    begun = time.monotonic()
    deadline = begun + seconds
    with ThreadPoolExecutor(len(clients)) as pool:
        times = [taken for times in pool.map(run, clients) for taken in times]
    return len(times) / (time.monotonic() - begun), statistics.quantiles(times, n=20)[-1] * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=TURNS, help="with fewer, search need not meet its target")
    parser.add_argument("--seconds", type=float, default=15, help="for each kind of request")
    options = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(running_cluster(durable=True)).url()
        state = open_state(ServerConfig(public_url=PUBLIC_URL, database=url))
        stack.enter_context(closing(state.storage))
        issued = fill(state, options.turns)
        home = stack.enter_context(tempfile.TemporaryDirectory())
        replicas = [start_replica(stack, url, home) for _ in range(2)]
        clients = [Client(number, token, [replica.port for replica in replicas]) for number, token in enumerate(issued)]

        finders = sum(years.MARKER.encode() in client.find(years.QUESTION) for client in clients)
        if finders != 1:
            sys.exit(f"{finders} people find a private memory that its author alone should.")

        print("| Request | A second | Share of bare | p95, ms | Times bare |\n|---|---|---|---|---|")
        results = {
            action.__name__: load(clients, action, options.seconds)
            for action in (Client.bare, Client.search, Client.remember)
        }
        bare_rate, bare_p95 = results["bare"]
        for name, (rate, p95) in results.items():
            print(f"| {name} | {rate:.0f} | {rate / bare_rate:.3f} | {p95:.0f} | {p95 / bare_p95:.1f} |")
        is_slow = options.turns >= TURNS and results["search"][0] < bare_rate * LEAST_SHARE
        if is_slow:
            print(f"\nSearch misses its target, a share of {LEAST_SHARE}.")

        for client in clients:
            client.acknowledged, client.retries = [], 0
        threading.Timer(options.seconds / 2, replicas[0].kill).start()
        load(clients, Client.remember, options.seconds)
        stored = Counter(episode_id for (episode_id,) in state.storage.database().execute("SELECT id FROM episodes"))
    copies = Counter(stored[episode_id] for client in clients for episode_id in client.acknowledged)
    retries, lost, doubled = (
        sum(client.retries for client in clients),
        copies[0],
        copies.total() - copies[0] - copies[1],
    )
    print(f"\nOne replica killed: {copies.total():,} acknowledged, {retries} retried, {lost} lost, {doubled} doubled.")
    sys.exit(bool(lost or doubled or not retries or is_slow))


if __name__ == "__main__":
    main()
