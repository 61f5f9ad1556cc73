"""Scores how likely each artifact is to be out of date."""

import functools
import subprocess
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TypedDict

from setup_cli.addons.memento.vault import staleness
from setup_cli.addons.memento.vault.artifacts import NOISE, Artifact
from setup_cli.addons.memento.vault.rows import Row
from setup_cli.addons.memento.vault.staleness import keywords
from setup_cli.addons.memento.vault.survey import Context, Survey
from setup_cli.base.text import shorten

STOP_WORDS_FILE = ".memento-stopwords"
_LIKELY = 3
_COMMIT_POINTS = (0, 1, 3, 5, 5)
_MOST_FOR_COMMITS = 6
_MAX_COMMITS = 5_000

Signal = tuple[int, str]
Commit = tuple[date, str, str]


class Candidate(TypedDict):
    file: str
    line: int
    number: int | None
    type: str
    text: str
    priority: str
    age_days: int
    score: int
    verdict: str
    signals: list[str]


class Decay:
    def __init__(self, survey: Survey, today: date, *, min_age: int, uses_git: bool, stop_words: str = "") -> None:
        self._entries = survey.entries
        self._today, self._min_age, self._uses_git = today, min_age, uses_git
        listed = (word for line in stop_words.splitlines() for word in keywords(line.partition("#")[0]))
        self._stop_words = staleness.STOP_WORDS | set(listed)
        self._history = functools.cache(_commits)
        self._subjects = [
            (place, row, artifact, set(keywords(artifact.text, self._stop_words)[:8]))
            for place, row, artifact in self._entries
            if artifact.kind in "DI"
        ]

    def candidates(self) -> list[Candidate]:
        """Likeliest first, down to those with no sign of decay."""
        found = [self._candidate(*entry) for entry in self._entries if not entry[2].is_retired]
        return sorted(found, key=lambda candidate: -candidate["score"])

    def learned_errors(self) -> list[tuple[Context, Row, Row]]:
        """The errors that should fall to noise, each with the insight that holds its lesson."""
        found = []
        for context, row, error in self._entries:
            if error.kind == "E" and error.priority != NOISE and not error.is_retired:
                others = context.table.entries
                lessons = [at for at, other in others if staleness.teaches(other, error, row.number, self._stop_words)]
                found += [(context, row, lesson) for lesson in lessons[:1]]
        return found

    def _candidate(self, context: Context, row: Row, artifact: Artifact) -> Candidate:
        age, signals = staleness.age(artifact, self._today), []
        if artifact.kind == "D" and artifact.day and age >= self._min_age:
            signals = [*self._later_artifacts(context, artifact), *self._later_commits(context, artifact)]
        why = staleness.why_stale(artifact, self._today)
        if staleness.has_expired(artifact, self._today):
            signals.append((_LIKELY, why))
        elif why and not signals and (age >= self._min_age or artifact.priority == NOISE):
            signals.append((1, why))
        score = sum(points for points, _ in signals)
        return {
            "file": context.name,
            "line": row.index + 1,
            "number": row.number,
            "type": artifact.kind,
            "text": artifact.text,
            "priority": artifact.priority,
            "age_days": age,
            "score": score,
            "verdict": "LIKELY STALE" if score >= _LIKELY else "REVIEW" if score else "OK",
            "signals": [why for _, why in signals],
        }

    def _later_artifacts(self, context: Context, decision: Artifact) -> Iterator[Signal]:
        own = set(keywords(f"{decision.trigger or ''} {decision.conclusion}", self._stop_words)[:6])
        for place, row, other, subject in self._subjects:
            if len(shared := own & subject) >= 2 and staleness.is_later(other, than=decision):
                where = row.name if place is context else f"{place.name} {row.name}"
                yield 3, f"{where} is later and shares {', '.join(sorted(shared))}"

    def _later_commits(self, context: Context, decision: Artifact) -> Iterator[Signal]:
        wanted, left = keywords(decision.trigger or "", self._stop_words)[:4], _MOST_FOR_COMMITS
        repository = context.repository or context.folder.path
        for day, name, subject in self._history(repository) if self._uses_git and wanted else ():
            points = min(left, _COMMIT_POINTS[sum(word in subject.casefold() for word in wanted)])
            if points and decision.day and day >= decision.day:
                left -= points
                yield points, f"commit {name} ({day}): {shorten(subject, 100)}"


def _commits(folder: Path) -> list[Commit]:
    """Empty outside a repository, or without git."""
    # A vault may name any folder, and a repository's own settings could have `log` run a program.
    safely = ["-c", "safe.bareRepository=explicit", "--no-pager", "log", "--no-show-signature"]
    command = ["git", "-C", str(folder), *safely, f"--max-count={_MAX_COMMITS}", "--format=%as %h %s"]
    try:
        log = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    fields = (line.split(" ", 2) for line in log.split("\n"))
    return [(date.fromisoformat(f[0]), f[1], f[2]) for f in fields if len(f) == 3 and len(f[0]) == 10]
