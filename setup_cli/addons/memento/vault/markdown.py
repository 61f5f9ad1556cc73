"""The little of Markdown that a vault needs."""

import re
from collections.abc import Iterator

from setup_cli.addons.memento.vault.finding import scalars
from setup_cli.base import markdown_outline
from setup_cli.base.lines import BOM, lines_of


def line_end(text: str) -> str:
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def prose(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The lines outside code blocks and comments, each with its index and without its end."""
    for index, line, is_code in markdown_outline.parts(lines):
        # Only whole lines: moving or editing what follows a comment's end would damage the comment.
        if not is_code and lines[index].removeprefix(BOM).startswith(line):
            yield index, line


def inserted(text: str, index: int, new: list[str]) -> str:
    """With `new` before line `index`. A file that has no last line end stays without one."""
    bom, end = BOM if text.startswith(BOM) else "", line_end(text)
    lines = lines_of(text.removeprefix(bom))
    before, after = "".join(lines[:index]), "".join(lines[index:])
    if before and not before.endswith(("\n", "\r")):
        return bom + before + "".join(end + line for line in new)
    return bom + before + "".join(line + end for line in new) + after


def front_matter(text: str) -> dict[str, str]:
    lines = lines_of(text)
    return scalars(lines[: markdown_outline.front_matter_end(lines)])


def body(text: str) -> str:
    lines = lines_of(text.removeprefix(BOM))
    return "\n".join(line.rstrip("\r\n") for line in lines[markdown_outline.front_matter_end(lines) :])


def sections(text: str) -> list[tuple[str, str]]:
    """The title and the text of each that says something, without code and comments."""
    found: list[tuple[str, list[str]]] = [("", [])]
    for level, line, is_code in markdown_outline.outline(body(text).split("\n")):
        if level:
            found.append((line, []))
        elif not is_code and re.search(r"\w", line):
            found[-1][1].append(line.strip())
    return [(title, "\n".join(lines)) for title, lines in found if lines]


def with_field(text: str, key: str, value: object) -> str:
    lines = lines_of(text)
    if not (start := markdown_outline.front_matter_end(lines)):
        return inserted(text, 0, ["---", f"{key}: {value}", "---"])
    for index, line in enumerate(lines[:start]):
        if key in scalars([line]):
            return "".join([*lines[:index], f"{key}: {value}{line_end(line)}", *lines[index + 1 :]])
    return inserted(text, start - 1, [f"{key}: {value}"])
