"""A store as years of use leave it, written through the calls that the worker makes."""

import os
import random
import subprocess
import time
from pathlib import Path
from unittest import mock

import notes

from setup_cli.base import clock, projects
from setup_cli.memory import episodes, stores
from setup_cli.memory import notes as turn_notes
from setup_cli.memory.learning import traces

MARKER = "zq61873"
FACT = f"The billing staging database listens on port {MARKER}."
QUESTION = "Which port does the billing staging database listen on?"

PROJECTS = 300
RULES = 500
TURNS_IN_A_SESSION = 20
AGENTS = ("claude", "codex", "gemini")
_SECONDS = 3 * 365 * 86400


def fill_home(folders, repo, turns):
    """Fill the embedded store of the home that holds `repo`, and check out the other projects. See `fill`."""
    others = [_check_out(Path(repo).with_name("projects"), number) for number in range(1, PROJECTS)]
    with mock.patch.dict(os.environ, HOME=str(Path(repo).parent)), stores.local(folders) as store:
        found = [projects.at(folders, str(folder)) for folder in (repo, *others)]
        store.database.execute("PRAGMA synchronous = OFF")
        return fill(store, turns, [(project.name, project.origin()) for project in found])


def fill(store, turns, places):
    """Store so many turns, each with its trace and recalls, with a note to every tenth, and RULES rules.

    `places` are the projects, each a name and an origin. The first gets half of everything, and FACT.
    Returns the last session, which is in that project, and the id of FACT.
    """
    chance, texts = random.Random(0), notes.generate(3 * turns + RULES)
    sessions = max(turns // TURNS_IN_A_SESSION, 1)
    for number in range(sessions):
        project, origin = chance.choice(places[1:]) if (sessions - number) % 2 == 0 and places[1:] else places[0]
        origin = {**origin, "agent": AGENTS[number % len(AGENTS)], "speaker": "person"}
        rules = (number + 1) * RULES // sessions - number * RULES // sessions
        began = time.time() - (sessions - number) / sessions * _SECONDS
        _converse(store, f"session-{number}", project, origin, began, rules, chance, texts)
    fact = episodes.statement(FACT, places[0][0], source="benchmark", origin=places[0][1])
    return f"session-{sessions - 1}", store.remember(fact)["statement"]["id"]


def _converse(store, session, project, origin, began, rules, chance, texts):
    def made(key, text, kind, at):
        new = episodes.new(
            episodes.stable_id(session, key), text, kind, project, source=origin["agent"], session=session, at=at
        )
        return episodes.with_origin(new, origin)

    kept, traced, told = [], [], []
    for number in range(TURNS_IN_A_SESSION):
        at, asked, answer = clock.stamp(began + 30 * number), next(texts), next(texts)
        files = [f"src/{chance.choice(notes.COMMON)}/{chance.choice(notes.COMMON)}.py"] * (number % 2)
        calls = [traces.Call(traces.EDIT, name) for name in files]
        calls += [traces.Call(traces.SHELL, f"pytest -q -k {chance.choice(notes.COMMON)}", "212 passed in 9.41s")] * 2
        kept.append(made(number, turn_notes.write(asked, answer, is_finished=True, files=files), "conversation", at))
        traced.append({**kept[-1], "kind": "trace", "text": traces.write(asked, calls, answer)})
        if number % 10 == 1:
            kept.append(made(f"note {number}", next(texts), "note", at))
        recall = {"created_at": at, "event": "prompt", "reason": "match", "size": 300}
        told += [{**recall, "id": each["id"]} for each in chance.choices(kept, k=2)]
    for number in range(rules):
        words = " ".join(next(texts).lower().split()[:12])
        kept.append(made(f"rule {number}", f"{chance.choice(['Always', 'Never'])} {words}.", "preference", at))
    store.put(kept)
    report = {"session": session, "harness": origin["agent"], "project": project, "at": at, "has_ended": True}
    store.record({**report, "checkout": origin.get("checkout", ""), "served": [], "recalls": told}, traced)


def _check_out(parent, number):
    folder = parent / f"p{number}"
    if not folder.exists():
        subprocess.run(["git", "init", "--quiet", "--template=", folder], check=True)
        with open(folder / ".git/config", "a") as config:
            config.write(f'[remote "origin"]\n\turl = https://example.com/acme/p{number}.git\n')
    return folder
