"""The little of Markdown that a vault needs."""

import re
from collections.abc import Iterator

from setup_cli.addons.memento.vault.finding import scalars
from setup_cli.base.lines import BOM, lines_of

_FENCE = re.compile(r"[ \t>]*+(`{3,}+(?!.*`)|~{3,})")


def line_end(text: str) -> str:
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def prose(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The lines outside code blocks and comments, each with its index and without its end."""
    fence, in_comment = "", False
    for index, line in enumerate(lines):
        line = line.removeprefix(BOM).rstrip("\r\n")
        if not fence and (in_comment or line.lstrip().startswith("<!--")):
            in_comment = "-->" not in line
        elif mark := _FENCE.match(line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        elif not fence:
            yield index, line


def inserted(text: str, index: int, new: list[str]) -> str:
    """With `new` before line `index`. A file that has no last line end stays without one."""
    bom, end = BOM if text.startswith(BOM) else "", line_end(text)
    lines = lines_of(text.removeprefix(bom))
    before, after = "".join(lines[:index]), "".join(lines[index:])
    if before and not before.endswith(("\n", "\r")):
        return bom + before + "".join(end + line for line in new)
    return bom + before + "".join(line + end for line in new) + after


def body_start(lines: list[str]) -> int:
    """The index of the first line after the front matter."""
    rules = [index for index, line in enumerate(lines) if line.removeprefix(BOM).rstrip() == "---"]
    return rules[1] + 1 if len(rules) > 1 and rules[0] == 0 else 0


def front_matter(text: str) -> dict[str, str]:
    lines = lines_of(text)
    return scalars(lines[: body_start(lines)])


def body(text: str) -> str:
    lines = lines_of(text.removeprefix(BOM))
    return "\n".join(line.rstrip("\r\n") for line in lines[body_start(lines) :])


def sections(text: str) -> list[tuple[str, str]]:
    """The title and the text of each that says something, without code and comments."""
    found: list[tuple[str, list[str]]] = [("", [])]
    for _, line in prose(body(text).split("\n")):
        if re.match("#{1,6} ", line):
            found.append((line.strip("# "), []))
        elif re.search(r"\w", line):
            found[-1][1].append(line.strip())
    return [(title, "\n".join(lines)) for title, lines in found if lines]


def with_field(text: str, key: str, value: object) -> str:
    lines = lines_of(text)
    if not (start := body_start(lines)):
        return inserted(text, 0, ["---", f"{key}: {value}", "---"])
    for index, line in enumerate(lines[:start]):
        if line.startswith(f"{key}:"):
            return "".join([*lines[:index], f"{key}: {value}{line_end(line)}", *lines[index + 1 :]])
    return inserted(text, start - 1, [f"{key}: {value}"])
