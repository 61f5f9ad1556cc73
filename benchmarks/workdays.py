"""Claude Code conversations shaped like real ones: short prompts, longer answers, and about four tool calls a turn.

Their words follow Zipf's law. What the tools show is source code from Python's own library, test runs and git's output.
"""

import json
import random
import sysconfig
import uuid
from pathlib import Path

import notes

from setup_cli.base import clock

CHORES = ("commit this", "continue", "yes, go ahead", "run the tests again", "push it", "that worked, thanks")
OPENINGS = ("Why does", "Add a", "Fix the", "Can you check the", "Now update the", "I think the", "Please rename")
RULES = ("Always use", "Never commit", "From now on, run", "We decided to use")
MODULES = ("argparse", "configparser", "ftplib", "http/client", "logging/handlers", "shutil", "subprocess", "tarfile")


class Writer:
    """Makes the same turns for the same seed."""

    def __init__(self, seed=0):
        self.chance = random.Random(seed)
        self.texts = notes.generate(10**9, seed)
        library = Path(sysconfig.get_path("stdlib"))
        self.source = [line for name in MODULES for line in (library / f"{name}.py").read_text("utf-8").splitlines()]

    def words(self, most):
        return " ".join(next(self.texts).rstrip(".").lower().split()[:most])

    def file(self):
        return f"src/{self.chance.choice(notes.COMMON[40:])}/{self.chance.choice(notes.COMMON[40:])}.py"

    def request(self):
        sentences = [f"{self.chance.choice(OPENINGS)} {self.words(self.chance.randint(6, 18))}."]
        sentences += [f"{self.words(14).capitalize()}." for _ in range(self.chance.choice((0, 0, 1, 2)))]
        return " ".join(sentences)

    def prompt(self):
        """Of a hundred, 15 are chores, 2 state a rule, and one has a password."""
        draw = self.chance.randrange(100)
        if draw < 15:
            return self.chance.choice(CHORES)
        rule, password = f" {self.chance.choice(RULES)} {self.words(5)}.", f" DB_PASSWORD=tr0ub4dor{draw}x"
        return self.request() + (rule if draw < 17 else password if draw == 17 else "")

    def answer(self):
        points = [f"- `{self.file()}`: {self.words(16)}" for _ in range(self.chance.randint(0, 5))]
        return "\n\n".join([next(self.texts), "\n".join(points), f"All {self.chance.randint(9, 900)} tests pass."])

    def code(self, count):
        start = self.chance.randrange(len(self.source) - count)
        return list(enumerate(self.source[start : start + count], start % 500 + 1))

    def call(self, root):
        """A tool, its arguments, its result, and whether it failed."""
        file, word, draw = self.file(), self.words(1), self.chance.randrange(100)
        if draw < 25:
            lines = self.code(self.chance.randint(15, 80))
            return "Read", {"file_path": f"{root}/{file}"}, "\n".join(f"{n:>6}\t{line}" for n, line in lines), False
        if draw < 40:
            found = [f"{file}:{n}:{line}" for n, line in self.code(self.chance.randint(1, 12))]
            return "Grep", {"pattern": word, "path": "src"}, "\n".join(found), False
        if draw < 65:
            old, new = ("\n".join(line for _, line in self.code(self.chance.randint(1, 8))) for _ in range(2))
            edit = {"file_path": f"{root}/{file}", "old_string": old, "new_string": new}
            return "Edit", edit, f"The file {root}/{file} has been updated successfully.", False
        if draw < 80:
            log = [f"{self.chance.getrandbits(28):07x} {self.words(7)}" for _ in range(5)]
            return "Bash", {"command": "git log --oneline -5", "description": self.words(4)}, "\n".join(log), False
        test = {"command": f"pytest -q tests/test_{Path(file).name}", "description": self.words(4)}
        if draw < 95:
            return "Bash", test, f"{'.' * draw} [100%]\n{draw} passed in 1.{draw}s", False
        error = f"Exit code 1\n{file}:{draw}: in <module>\nE   ModuleNotFoundError: No module named '{word}'"
        return "Bash", test, f"{error}\n1 error in 0.{draw}s", True

    def calls(self, root, count=None):
        return [self.call(root) for _ in range(self.chance.randint(0, 8) if count is None else count)]


class Transcript:
    def __init__(self, home, root, session, at):
        self.path = Path(home, ".claude", "projects", Path(root).name, f"{session}.jsonl")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.at, self.last = at, None
        self.fields = {"isSidechain": False, "entrypoint": "cli", "cwd": str(root), "sessionId": session}

    def add_turn(self, prompt, calls, answer):
        rows = [self._row("user", prompt)]
        for tool, arguments, output, failed in calls:
            use = {"type": "tool_use", "id": f"toolu_{self.last}", "name": tool, "input": arguments}
            result = {"type": "tool_result", "tool_use_id": use["id"], "content": output, "is_error": failed}
            rows += [self._row("assistant", [use]), self._row("user", [result], toolUseResult={"stdout": output})]
        rows.append(self._row("assistant", [{"type": "text", "text": answer}]))
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)

    def _row(self, role, content, **more):
        self.at += 5
        parent, self.last = self.last, str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.path.name}{self.at}"))
        place = {"parentUuid": parent, "uuid": self.last, "timestamp": clock.stamp(self.at), **self.fields}
        return {"type": role, **place, "message": {"role": role, "content": content}, **more}
