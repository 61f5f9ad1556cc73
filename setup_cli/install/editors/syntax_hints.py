"""Names the typo behind a syntax error, where the parser's own words point at a line that looks right."""

import re
from collections.abc import Callable
from contextlib import suppress

from setup_cli.install.editors.editor import CannotEdit, line_at

# Each pattern, what belongs in its place, and what to tell the user.
_TYPOS = (
    (r"(?m)^```.*", "", "it is still inside the ``` lines of a Markdown page"),
    ("\xa0", " ", "a no-break space stands where a plain space belongs"),
    ("[“”]", '"', "curly quotes stand where straight ones belong"),
    ("[\u200b\ufeff]", "", "it holds an invisible character; type that line again"),
    ("\0", "", "it holds NUL bytes, as after a crash or in UTF-16; save it as UTF-8"),
    (r"\r(?!\n)", "\n", "a line ends in CR alone; save it with LF or CRLF"),
    ("\t", "  ", "a tab stands where only spaces may"),
)


def explain(error: CannotEdit, text: str, parse: Callable[[str], object]) -> CannotEdit:
    """Return an error that names the typo, if correcting one makes the text parse; otherwise `error`."""
    if conflict := re.search("(?m)^<<<<<<<", text):
        return CannotEdit("it holds a merge conflict", line_at(text, conflict.start()))
    for pattern, correction, reason in _TYPOS:
        corrected, count = re.subn(pattern, correction, text)
        if count:
            with suppress(CannotEdit, RecursionError):
                parse(corrected)
                return CannotEdit(reason, _line_of(pattern, text, error.line or 1))
    return error


def _line_of(pattern: str, text: str, noticed: int) -> int:
    """A parser can notice a line late, or give no line."""
    start = len(text) - len(text.split("\n", max(noticed - 2, 0))[-1])
    found = re.compile(pattern).search(text, start)
    return line_at(text, found.start()) if found else noticed
