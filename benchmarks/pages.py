"""How long `memstore ui` takes to answer, with a large store. docs/benchmarks.md has the method."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
import notes
from installation import FACT, MARKER, Installation

from setup_cli.base import clock, projects
from setup_cli.memory import episodes, stores

MOST_MILLISECONDS = 200
TURNS_IN_A_SESSION = 20
AGENTS = ("claude", "codex", "gemini")


def fill(installation, count):
    """Half is in this project, and the rest in 50 others: turns of a year's conversations, notes and 500 rules."""
    here, chance = projects.at(installation.folders, str(installation.repo)).name, random.Random(0)
    texts, rule_every = notes.generate(2 * count), count // 500 + 1
    with stores.local(installation.folders) as store:
        for number in range(count // TURNS_IN_A_SESSION):
            project, session = here if number % 2 else f"example.com/acme/p{number % 100}", f"session-{number}"
            batch = []
            for at in range(number * TURNS_IN_A_SESSION, (number + 1) * TURNS_IN_A_SESSION):
                kind = "preference" if at % rule_every == 0 else "note" if at % 10 == 1 else "conversation"
                text = f"Asked: {next(texts)}\nAnswered: {next(texts)}" if kind == "conversation" else next(texts)
                when = clock.stamp(time.time() - (count - at) / count * 365 * 86400)
                made = episodes.new(episodes.stable_id(at), text, kind, project, session=session, at=when)
                batch.append({**made, "source": (agent := AGENTS[number % 3]), "agent": agent})
            told = [
                {
                    "id": chance.choice(batch)["id"],
                    "created_at": each["created_at"],
                    "event": "prompt",
                    "reason": "match",
                    "size": 300,
                }
                for each in batch * 2
            ]
            store.put(batch)
            store.record(
                {
                    "session": session,
                    "harness": agent,
                    "project": project,
                    "at": when,
                    "served": [],
                    "has_ended": True,
                    "recalls": told,
                },
                [],
            )
    return session, remember_the_fact(installation)


def remember_the_fact(installation):
    done = subprocess.run(
        [installation.program, "remember", FACT],
        env=installation.env,
        cwd=installation.repo,
        check=True,
        capture_output=True,
        text=True,
    )
    return done.stdout.strip()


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
        ("Team", "team", "not joined"),
        ("The preview of forgetting", f"forget?id={fact}", MARKER),
    ]


def measure(installation, chosen, runs):
    command = [installation.program, "ui", "--no-browser"]
    with subprocess.Popen(
        command, env=installation.env, cwd=installation.repo, stdout=subprocess.PIPE, text=True
    ) as ui:
        try:
            base, times = ui.stdout.readline().strip().rpartition("/")[0], {name: [] for name, *_ in chosen}
            with httpx.Client(trust_env=False, timeout=120) as client:
                for name, address, expected in chosen * (runs + 1):
                    started, answer = time.perf_counter(), client.get(f"{base}/{address}")
                    times[name].append((time.perf_counter() - started) * 1000)
                    if answer.status_code != 200 or expected not in answer.text:
                        sys.exit(f"{name}: wrong answer ({answer.status_code}): {answer.text[-2000:]}")
        finally:
            ui.terminate()
    return {name: found[1:] for name, found in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000, help="in the larger store; the other has a tenth")
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        large = Installation(Path(folder))
        sizes = ((large.with_another_store("small"), options.memories // 10), (large, options.memories))
        few, many = (measure(each, cases(*fill(each, count)), options.runs) for each, count in sizes)
    print(f"| Page | {options.memories // 10:,} memories | {options.memories:,} | Slowest | Growth |\n{'|---' * 5}|")
    for name, times in many.items():
        small, usual = median(few[name]), median(times)
        print(f"| {name} | {small:.0f} ms | {usual:.0f} ms | {max(times):.0f} ms | {usual / small:.1f}x |")
    if missed := [name for name, times in many.items() if median(times) > MOST_MILLISECONDS]:
        sys.exit(f"Over {MOST_MILLISECONDS} ms: {', '.join(missed)}")


if __name__ == "__main__":
    main()
