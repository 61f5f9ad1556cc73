"""What memstore costs an agent's context, in characters. docs/contributing/benchmarks.md has the method.

It starts the real agents, so run it under `tests/rig/offline`.
"""

import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

import recall_coding
import recall_filler

sys.path.append(str(Path(__file__).resolve().parents[1]))

from setup_cli.hosts import templates
from setup_cli.mcp import tools
from tests import rig
from tests.agent import Agent
from tests.support import User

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
    yield "Tools, at first", as_the_model_gets(tools.offered(with_team=False, with_briefs=False))
    yield "Tools, with briefs, tasks and a team", as_the_model_gets(tools.offered(with_team=True, with_tasks=True))
    yield "Skills' names and descriptions", sum(len(front_matter) for _, front_matter, _ in skills)
    yield "Skills' bodies, if the agent opens them all", sum(len(body) for _, _, body in skills)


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


def first_requests(user):
    def size(host):
        request = rig.drive(host, "Hello", home=user.home, cwd=user.repo).requests[0]
        return len(json.dumps(request, ensure_ascii=False, separators=(",", ":")))

    user.env["PATH"] = rig.PATH
    rig.trust_gemini_folder(user.home, user.repo)
    without = {host: size(host) for host in rig.HOSTS}
    user.run("setup", "--yes")
    user.run("pause")
    rig.trust_codex_hooks(user.home, user.repo)
    for host, before in without.items():
        yield f"Added to {host}'s first request of {before:,}", size(host) - before
    user.run("flush")


def main():
    print("| Text | Characters |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        measures = (
            definitions(),
            conversations(new_user(Path(folder, "a"))),
            first_requests(new_user(Path(folder, "b"))),
        )
        for measure in measures:
            for name, characters in measure:
                print(f"| {name} | {characters:,.0f} |")


if __name__ == "__main__":
    main()
