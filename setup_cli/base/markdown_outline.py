"""Finds the front matter and the headings of Markdown, however they are spelled."""

import re
from collections.abc import Iterator

from setup_cli.base.lines import BOM

_FENCE = re.compile(r"[ \t>]*+(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
# Not a list's item, a quotation, a table's row or indented code.
_CAN_BE_UNDERLINED = re.compile(r" {0,3}(?![-*+]\s|\d+[.)]\s)[^\s>|#<=-]")
_KEY = re.compile(r"""["']?\w[\w -]*["']?:""")


def front_matter_end(lines: list[str]) -> int:
    """The index of the first line after the front matter; 0 if there is none."""
    filled = ((index, text) for index, line in enumerate(lines) if (text := line.removeprefix(BOM).strip()))
    if next(filled, (0, ""))[1] != "---":
        return 0
    has_key = has_comment = False
    for index, text in filled:
        if text in ("---", "...") and not lines[index][0].isspace():
            return index + 1 if has_key or not has_comment else 0
        has_key, has_comment = has_key or bool(_KEY.match(text)), has_comment or text.startswith("#")
        if not (has_key or text.startswith("#")):  # The first line was a rule above some prose.
            break
    return 0


def parts(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """The index and the text of each line outside comments, and whether it belongs to a code block."""
    fence, in_comment = "", False
    for index, line in enumerate(lines):
        line = line.removeprefix(BOM).rstrip("\r\n")
        if not fence and (in_comment or line.lstrip().startswith("<!--")):
            in_comment = "-->" not in line
            if (rest := line.partition("-->")[2].strip()) and not rest.startswith("<!--"):
                yield index, rest, False
        elif mark := _FENCE.match(line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
            yield index, line, True
        else:
            yield index, line, bool(fence)


def outline(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """Like `parts`, with a heading's level and title in the place of the index and the text. Other lines have 0."""
    found = [(line, is_code) for _, line, is_code in parts(lines)]
    starts_a_block, is_underline = True, False
    for (line, is_code), (below, _) in zip(found, [*found[1:], ("", False)], strict=False):
        level, text = 0, line
        if is_underline:
            starts_a_block, is_underline = True, False
            continue
        if not is_code and (heading := _HEADING.match(line)):
            level, text = len(heading[1]), heading[2].rstrip()
            text = bare.rstrip() if (bare := text.rstrip("#"))[-1:].isspace() else text
        elif not is_code and starts_a_block and _CAN_BE_UNDERLINED.match(line) and _UNDERLINE.fullmatch(below):
            level, text, is_underline = 1 if "=" in below else 2, line.strip(), True
        yield level, text, is_code
        starts_a_block = bool(level) or is_code or not line.strip()
