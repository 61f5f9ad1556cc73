"""What memstore costs an agent's context, in characters. docs/contributing/benchmarks.md has the method.

It starts the real agents, so run it under `tests/rig/offline`.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import recall_coding
import recall_filler

sys.path.append(str(Path(__file__).resolve().parents[1]))

from setup_cli import hosts
from setup_cli.hosts import templates
from setup_cli.mcp import tools
from tests import rig
from tests.agent import Agent
from tests.support import MEMSTORE, User

CHECKOUT = Path(__file__).resolve().parents[1]
TARGET = 0.5
CONVERSATIONS = 10
RELATED_PROMPTS, UNRELATED_PROMPTS = 4, 6
FILLER = 1_000
PREFERENCES = (
    "Always use pnpm, never npm",
    "Never push to main; open a pull request",
    "I prefer short commit subjects in the imperative",
    "Always run the linter before saying that a change is done",
    "Never add a dependency without asking",
)


def new_user(folder):
    (folder / "home").mkdir(parents=True)
    return User(folder / "home", folder / "repo")


def definitions():
    def as_the_model_gets(offered):
        parts = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in offered]
        return len(json.dumps(parts, separators=(",", ":"))) + len(tools.INSTRUCTIONS)

    skills = [skill.content.decode().split("---\n") for skill in templates.skills(Path())]
    yield "Tools for an agent with no hooks", as_the_model_gets(tools.offered(with_team=False, with_briefs=False))
    yield "The same, with briefs, tasks and a team", as_the_model_gets(tools.offered(with_team=True, with_tasks=True))
    yield "The skill's name and description", sum(len(front_matter) for _, front_matter, _ in skills)
    yield "Its body, if the agent opens it", sum(len(body) for _, _, body in skills)


def conversations(user):
    labelled = recall_coding.labelled("held_out")
    lines = [{"text": text, "session": session} for text, session in recall_filler.generate(FILLER)]
    lines += [
        {"text": recall_coding.text_of(memory), "session": memory.get("asked", "")} for memory in labelled["memories"]
    ]
    lines = [line | {"kind": "conversation" if line["session"] else "note"} for line in lines]
    lines += [{"text": text, "kind": "preference"} for text in PREFERENCES]
    user.run("import", "jsonl", "-", stdin="".join(json.dumps(line) + "\n" for line in lines))

    chance, openings, recalls = random.Random(0), [], []
    for _ in range(CONVERSATIONS):
        prompts = [chance.choice(memory["prompts"]) for memory in chance.sample(labelled["memories"], RELATED_PROMPTS)]
        prompts += chance.sample(labelled["unrelated"], UNRELATED_PROMPTS)
        # Capture is off, or each conversation would recall the same prompts from those before it.
        agent = Agent(user, "claude", env={"MEMSTORE_CAPTURE": "off"})
        openings.append(len(agent.start()))
        recalls.append(sum(len(agent.ask(prompt)) for prompt in prompts))
    yield "A conversation's opening", statistics.mean(openings)
    yield "Recall, over its ten prompts", statistics.mean(recalls)


def installed(commit, folder):
    """A `memstore` command that runs the commit's code, with this environment's libraries."""
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", commit], stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"git cannot archive {commit}. Name a commit that this clone has.")
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    venv.create(folder / "env", symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "env"}))
    (libraries / "memstore.pth").write_text(f"{folder}\n{sysconfig.get_path('purelib')}\n")
    program = folder / "env" / "bin" / "memstore"
    program.write_text(f"#!{program.with_name('python')}\nfrom setup_cli.main import main\nraise SystemExit(main())\n")
    program.chmod(0o755)
    return program


def added(program, host, folder):
    """What the program adds to the host's first request: with an empty memory, and then with one note.

    None if it does not know the host. Paths are in the requests, so programs are compared in the same folder.
    """
    user = new_user(folder)
    user.program, user.env["PATH"] = program, rig.PATH

    def first_request():
        request = rig.drive(host, "Hello", home=user.home, cwd=user.repo).requests[0]
        return json.dumps(request, ensure_ascii=False, separators=(",", ":"))

    def with_memstore():
        request = first_request()
        user.run("flush")
        if not all(words in request for words in ("search_memory", "remember_memory")):
            sys.exit(f"{host} was not told of memstore's tools by {program}.")
        return len(request) - without

    try:
        if f'"{host}"' not in user.run("hooks", "list", "--json").stdout:
            return None
        rig.trust_gemini_folder(user.home, user.repo)
        without = len(first_request())
        user.run("hooks", "install", "--harness", host)
        if host == "codex":
            rig.trust_codex_hooks(user.home, user.repo)
        empty = with_memstore()
        user.run("remember", "The staging database listens on port 61873.")
        return empty, with_memstore()
    finally:
        shutil.rmtree(folder)


def first_requests(folder, against):
    """Print the table, and return the agents that miss the target."""
    earlier, missed = against and installed(against, folder / "earlier"), []
    print("\n| Added to the first request | With an empty memory | With a memory |\n|---|---|---|")
    for host in rig.ALL_HOSTS:
        now = added(MEMSTORE, host, folder / "b")
        cells = [f"{characters:,}" for characters in now]
        if then := earlier and added(earlier, host, folder / "b"):
            cells = [f"{new:,}, {new / old:.2f} of {old:,}" for new, old in zip(now, then, strict=True)]
            # The others had no hooks at the release. OpenCode's store its prompt before it lists the tools.
            missed += [host] if host in rig.HOSTS and now[0] > then[0] * TARGET else []
        print(f"| {hosts.named(host).title} | {' | '.join(cells)} |", flush=True)
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="COMMIT", help="exit 1 unless an empty memory costs half of what it did")
    against = parser.parse_args().against
    with tempfile.TemporaryDirectory() as folder:
        print("| Text | Characters |\n|---|---|")
        for name, characters in (*definitions(), *conversations(new_user(Path(folder, "a")))):
            print(f"| {name} | {characters:,.0f} |")
        if missed := first_requests(Path(folder), against):
            sys.exit(f"Over {TARGET} of {against}: {', '.join(missed)}")


if __name__ == "__main__":
    main()
