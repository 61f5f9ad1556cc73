"""Prints and prompts. Data goes to stdout, conversation to stderr."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from setup_cli.base.errors import MemstoreError

# Stored text and file names must not be able to drive the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

Part = str | tuple[str, str]

MARKS = {"ok": ("✓ ", "green"), "warn": ("! ", "yellow"), "fail": ("✗ ", "red")}


def show(*parts: Part) -> None:
    """Print a line of data. A part is text, or text and its rich style; it is never read as markup."""
    _print(parts, stderr=False)


def show_wrapped(lead: str, text: str, aside: str = "", *, style: str = "") -> None:
    """Print data, wrapped beside `lead`. The dim `aside` follows, on its own line if it does not fit."""
    lines: list[list[Part]] = [[(line, style)] for line in wrapped(text, len(lead))]
    if aside and len(wrapped(lines[-1][0][0] + aside, len(lead))) == 1:
        lines[-1].append((aside, "dim"))
    elif aside:
        lines += [[(line, "dim")] for line in wrapped(aside.strip(), len(lead))]
    for number, parts in enumerate(lines):
        show(" " * len(lead) if number else (lead, style), *parts)


def say(*parts: Part) -> None:
    """Print a line of conversation."""
    _print(parts, stderr=True)


def say_wrapped(message: str) -> None:
    say_marked(("", ""), message)


def succeed(message: str) -> None:
    say_marked(MARKS["ok"], message)


def warn(*messages: str) -> None:
    for message in messages:
        say_marked(MARKS["warn"], message)


def say_marked(mark: tuple[str, str], message: str) -> None:
    """Wrap the first line beside its mark. The others are commands or tables, and stay as they are."""
    sentence, *rest = message.split("\n")
    indent = len(mark[0])
    for number, line in enumerate(wrapped(sentence, indent)):
        say(" " * indent if number else mark, line)
    for line in rest:
        say(line)


def wrapped(text: str, indent: int) -> list[str]:
    """Wrap text if stdout is a terminal. A path or a command stays whole."""
    columns = shutil.get_terminal_size(fallback=(0, 0)).columns if sys.stdout.isatty() else 0
    if not (columns and text.strip()):
        return [text]
    glued = re.sub(r"`[^`]*`", lambda command: command[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(glued, max(columns - indent, 30), break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def show_json(value: object) -> None:
    sys.stdout.write(json.dumps(value, indent=2) + "\n")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, *, default: bool, flag: str = "--yes") -> bool:
    return bool(_ask("confirm", question, flag, default=default))


def confirm_or_exit(question: str, *, default: bool) -> None:
    if not confirm(question, default=default):
        say("Nothing was changed.")
        sys.exit(1)


def secret(question: str, *, flag: str) -> str:
    return str(_ask("password", question, flag))


def checklist(question: str, choices: dict[str, str], *, flag: str) -> list[str]:
    """Return the keys of `choices` (key to label) that the user leaves ticked."""
    ticked = [{"name": label, "value": key, "checked": True} for key, label in choices.items()]
    return list(_ask("checkbox", question, flag, choices=ticked, instruction="(space toggles, Enter accepts)"))


def select(question: str, choices: list[str], *, flag: str) -> str:
    offered = [{"name": _CONTROL_CHARACTERS.sub("", choice), "value": choice} for choice in choices]
    return str(_ask("select", question, flag, choices=offered, instruction=" "))


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances the bar. Without a terminal nothing is drawn."""
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount: bar.advance(task, amount)


def short_path(path: str | Path) -> str:
    path = Path(path)
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)


def _ask(kind: str, question: str, flag: str, **options: object) -> Any:
    if not can_ask():
        raise MemstoreError(f'There is no terminal to ask "{question}" Run it again with {flag}.')
    import questionary
    from prompt_toolkit.output import create_output

    return getattr(questionary, kind)(question, output=create_output(sys.stderr), **options).unsafe_ask()


def _print(parts: tuple[Part, ...], *, stderr: bool) -> None:
    line = Text()
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        line.append(_CONTROL_CHARACTERS.sub("", text), style)
    Console(stderr=stderr, soft_wrap=True).print(line)
