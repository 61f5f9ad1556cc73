"""`Decisions/`: a file for each evicted artifact, and for each critical or volatile one."""

import json
import re
import sys
from dataclasses import dataclass
from datetime import date

from setup_cli.addons.memento.vault import artifacts, markdown
from setup_cli.addons.memento.vault.artifacts import CRITICAL, NOISE, SUPERSEDED, VOLATILE, Artifact
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.base.errors import MemstoreError
from setup_cli.base.lines import lines_of
from setup_cli.base.redaction import drop_private, redact

FOLDER = "Decisions"
ACTIVE, ARCHIVED = "active", "archived"

_ARTIFACT_LINE = re.compile(r"[\s>*`-]*+\[[DIES]\]")
_AS_WRITTEN = "The row as it stood: "
_CONFIDENCE = {CRITICAL: "high", VOLATILE: "low", NOISE: "low"}
_MAX_NAME_BYTES = 100


@dataclass(frozen=True)
class Decision:
    name: str
    text: str
    status: str
    # Every number that it has had in the table.
    numbers: tuple[int, ...]
    artifact: Artifact | None
    # The body, less the artifact's own lines.
    prose: str

    @property
    def public(self) -> "Decision":
        """Without its <private> passages."""
        return _parse(self.name, drop_private(self.text))

    @property
    def has_left_the_table(self) -> bool:
        return self.status in (ARCHIVED, SUPERSEDED)


class Decisions:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.files: dict[str, Decision] = {}
        self.unreadable: list[str] = []
        for name in folder.notes_in(FOLDER):
            try:
                self.files[name] = _parse(name, folder.read(name) or "")
            except MemstoreError as error:
                self.unreadable.append(str(error))

    def of(self, artifact: Artifact) -> Decision | None:
        key = artifact.key
        return next((file for file in self.files.values() if file.artifact and file.artifact.key == key), None)

    def numbers(self) -> list[int]:
        return [number for file in self.files.values() for number in file.numbers]

    def file(
        self,
        artifact: Artifact,
        number: int | None,
        status: str,
        project: str,
        today: date,
        evicted_row: str = "",
    ) -> str:
        """Make its file, or bring the one that it has up to date. Returns the file's name."""
        old = self.of(artifact)
        name = old.name if old else self._free_name(artifact)
        text = old.text if old else _new(artifact, status, project, today)
        numbers = sorted({*(old.numbers if old else ()), *([] if number is None else [number])})
        if numbers and (not old or len(numbers) > len(old.numbers)):
            text = markdown.with_field(text, "artifact_number", ", ".join(map(str, numbers)))
        if old and old.status != status:
            text = markdown.with_field(markdown.with_field(text, "status", status), "updated", today)
        # The row may have been edited since the file was made.
        if old and old.artifact and old.artifact.strict_text != artifact.strict_text:
            text = _with_paragraph(text, artifact.line)
        # A row can hold more than its artifact: other cells, links, a date that could not be read.
        if evicted_row and evicted_row not in text:
            text = _with_paragraph(text, _AS_WRITTEN + evicted_row)
        self._folder.write(name, text, was=old.text if old else None)
        self.files[name] = _parse(name, text)
        return name

    def _free_name(self, artifact: Artifact) -> str:
        """Safe on every system, and as a link in Obsidian."""
        words = " ".join(re.findall(r"\w[\w'+,-]*", redact(artifact.conclusion)))
        encoding = sys.getfilesystemencoding()
        stem = words.encode(encoding, "ignore")[:_MAX_NAME_BYTES].decode(encoding, "ignore").strip()
        if not stem or re.fullmatch(r"(?i)con|prn|aux|nul|(?:com|lpt)\d|_context|agents|claude|gemini|skill", stem):
            stem = f"{artifacts.KINDS[artifact.kind]} {stem}".strip()
        stem = f"{self._folder.subfolder(FOLDER)}/{stem[0].upper()}{stem[1:]}"
        taken = {name.casefold() for name in self._folder.notes_in(FOLDER)}
        names = (f"{stem} {count}.md" if count > 1 else f"{stem}.md" for count in range(1, len(taken) + 2))
        return next(name for name in names if name.casefold() not in taken)


def _with_paragraph(text: str, line: str) -> str:
    return markdown.inserted(text, len(lines_of(text)), ["", line])


def _parse(name: str, text: str) -> Decision:
    fields, lines = markdown.front_matter(text), markdown.body(text).split("\n")
    stated = {line: artifact for line in lines if _ARTIFACT_LINE.match(line) and (artifact := artifacts.parse(line))}
    first = next(iter(stated.values()), None)
    own = [line for line, artifact in stated.items() if first and artifact.key == first.key]
    return Decision(
        name,
        text,
        fields.get("status", "").lower(),
        tuple(map(int, re.findall("[0-9]{1,9}", fields.get("artifact_number", "")))),
        stated[own[-1]] if own else None,
        "\n".join(line for line in lines if line not in own and not line.startswith(_AS_WRITTEN)).strip(),
    )


def _new(artifact: Artifact, status: str, project: str, today: date) -> str:
    fields = {
        "title": json.dumps(artifact.conclusion, ensure_ascii=False),
        "type": "decision",
        "project": json.dumps(project, ensure_ascii=False),
        "tags": f"[artifact/{artifacts.KINDS[artifact.kind]}]",
        "created": artifact.day or today,
        "updated": today,
        "status": status,
        "confidence": _CONFIDENCE.get(artifact.priority, "medium"),
        "language": "en",
        "summary": json.dumps(artifact.text[4:], ensure_ascii=False),
    }
    return "\n".join(["---", *(f"{key}: {value}" for key, value in fields.items()), "---", "", artifact.line, ""])
