"""Finds the artifacts that a prompt or an answer states, as opposed to those that it shows as examples."""

import html
import re
from collections.abc import Iterator

from setup_cli.addons.memento.vault import artifacts
from setup_cli.addons.memento.vault.artifacts import Artifact
from setup_cli.addons.memento.vault.markdown import prose

_MAX_IN_A_TEXT = 50
_MARKER = re.compile(r"\[[DIES]\](?![(\[])")
# A list's bullet, a number, emphasis; before those, nothing or the end of a sentence or a label.
DECORATION = " \t>-*+•_`#0123456789"
_EXAMPLE = re.compile(r"(?i)\b(?:e\.g\.|(?:examples?|form|format|syntax|template|like|like this|such as|instance):)$")
_PLACEHOLDER = re.compile(
    r"(?i)[<‹{\[][^<>]*[>}\]]\W*|\W*|[a-z]\W*|(?:conclusion|text|what|idea|trigger|condition|how|something)\W*"
)


def stated_in(text: str) -> list[Artifact]:
    found: dict[str, Artifact] = {}
    shows_examples = False
    for _, line in prose(text.splitlines()):
        if _MARKER.search(line):
            for artifact in () if shows_examples else _in_line(line):
                found[artifact.key] = artifact
        elif line.strip():
            shows_examples = bool(re.search(r"(?i)\b(?:examples?|template|such as):$", line.rstrip(" *")))
    return list(found.values())[:_MAX_IN_A_TEXT]


def is_template(artifact: Artifact) -> bool:
    """A host may have escaped the brackets of the template that it showed the model."""
    return any(_PLACEHOLDER.fullmatch(html.unescape(part)) for part in (artifact.conclusion, artifact.trigger or ""))


def _in_line(line: str) -> Iterator[Artifact]:
    if line.lstrip().startswith("|") or "[…]" in line:
        return  # A quotation of the table, or of something shortened.
    starts = [marker.start() for marker in _MARKER.finditer(line)][:_MAX_IN_A_TEXT]
    follows_one = False
    for start, end in zip(starts, [*starts[1:], len(line)], strict=True):
        before, piece = line[:start].rstrip(DECORATION), line[start:end]
        if _EXAMPLE.search(before[-20:]):
            return
        if not (follows_one or before[-1:] in ("", ".", ":", "!", ")")):
            continue
        if line[:start].endswith("`") and piece.count("`") % 2:
            inside, _, after = piece.rpartition("`")
            piece = inside + "".join(re.findall(r"^(?: ?[\[(][^\])]{1,60}[\])]){1,2}", after))
        artifact = artifacts.parse(piece) if len(piece) <= artifacts.MAX_TEXT else None
        follows_one = artifact is not None and bool(artifact.trigger) and not is_template(artifact)
        if artifact and follows_one:
            yield artifact
