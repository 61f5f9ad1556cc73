"""The text of a conversation's notes: one episode for each turn, with a line for each of its parts."""

_ASKED = "Asked: "
_ANSWERED = "Answered: "
_UNFINISHED = "Unfinished."
_LAST_SAID = f"{_UNFINISHED} Last said: "
FILES = "Files changed: "
_PLAN = "Plan:"
# A plan keeps its lines. This mark keeps one from passing for another part.
PLAN_LINE = "| "
_ANNOUNCING = ("let me ", "let's ", "i'll ", "i will ", "i need to ", "让我", "我来", "voy a ", "vou ", "je vais ")
_BRIEF = 200


class Note:
    """A note's parts. An imported one that has no labels counts as an answer."""

    def __init__(self, text: str) -> None:
        self.asked, self.is_finished = "", True
        self.plan: list[str] = []
        self.files: list[str] = []
        said = []
        for line in text.split("\n"):
            if line.startswith(_ASKED) and not self.asked:
                self.asked = line.removeprefix(_ASKED)
            elif line.startswith(FILES):
                self.files += line.removeprefix(FILES).split(", ")
            elif line.startswith(PLAN_LINE) and self.asked:
                self.plan.append(line.removeprefix(PLAN_LINE))
            elif line.startswith(_UNFINISHED):
                self.is_finished = False
                said.append(line.removeprefix(_LAST_SAID).removeprefix(_UNFINISHED))
            elif line != _PLAN:
                said.append(line.removeprefix(_ANSWERED))
        self.answer = " ".join(said).strip()

    def has_result(self) -> bool:
        """False if the agent was stopped, or its last words only announce its next step."""
        start = self.answer.lower().replace("’", "'").removeprefix("now ")
        is_announcement = self.answer.endswith((":", "：")) or (len(start) < _BRIEF and start.startswith(_ANNOUNCING))
        was_stopped = not self.is_finished or start.rstrip(".]").endswith(("cancelled", "canceled", "interrupted"))
        return (
            bool(self.answer)
            and not (is_announcement and len(start) < 2 * _BRIEF)
            and not (was_stopped and len(start) < _BRIEF)
        )


def write(asked: str, answer: str, *, is_finished: bool, files: list[str], plan: str = "") -> str:
    lines = [_ASKED + asked] if asked else []
    lines.append(((_ANSWERED if is_finished else _LAST_SAID) + answer) if answer else _UNFINISHED)
    if plan:
        lines += [_PLAN, *(PLAN_LINE + line.rstrip() for line in plan.splitlines() if line.strip())]
    if files:
        lines.append(FILES + ", ".join(files))
    return "\n".join(lines)


def asked(note: str) -> str:
    return note.partition("\n")[0].removeprefix(_ASKED)


def changed_files(note: str) -> list[str]:
    return Note(note).files if FILES in note else []


def readable(note: str) -> str:
    """For a person: a plan without its marks, and only once where the answer was that plan. Other text is unchanged."""
    if not (plan := Note(note).plan):
        return note
    whole, lines = " ".join(" ".join(plan).split()), []
    for line in note.split("\n"):
        # A long answer is kept without its middle.
        parts = line.removeprefix(_ANSWERED).split(" […] ")
        if not (line.startswith(_ANSWERED) and all(part in whole for part in parts)):
            lines.append(f"  {line.removeprefix(PLAN_LINE)}" if line.startswith(PLAN_LINE) else line)
    return "\n".join(lines)
