"""The text of a conversation's notes: one episode for each turn, with a line for each of its parts."""

from setup_cli.base.text import shorten

_FILES = "Files changed: "


def write(asked: str, answer: str, *, is_finished: bool, files: list[str]) -> str:
    lines = [f"Asked: {asked}"]
    if answer:
        lines.append(f"Answered: {answer}" if is_finished else f"Unfinished. Last said: {answer}")
    else:
        lines.append("Unfinished.")
    if files:
        lines.append(_FILES + ", ".join(files))
    return "\n".join(lines)


def abridged(note: str, max_line: int) -> str:
    """Shortens each part on its own, so that none is lost to a longer one."""
    return "\n".join(shorten(line, max_line) for line in note.split("\n"))


def asked(note: str) -> str:
    return note.partition("\n")[0].removeprefix("Asked: ")


def changed_files(note: str) -> list[str]:
    return [path for line in note.split("\n") if line.startswith(_FILES) for path in line[len(_FILES) :].split(", ")]
