"""Counts, and Memento's score out of 10."""

import re
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import TypedDict

from setup_cli.addons.memento.vault import session_log, staleness, survey
from setup_cli.addons.memento.vault.artifacts import CRITICAL, KINDS, PRIORITIES, SETTLED, VOLATILE
from setup_cli.base import dates
from setup_cli.base.errors import MemstoreError

_STALE_AFTER = {SETTLED: staleness.QUARTER, VOLATILE: staleness.MONTH}


class Stats(TypedDict):
    vault_root: str
    files: int
    artifacts: int
    by_type: dict[str, int]
    by_priority: dict[str, int]
    stale: int
    sessions: int
    streak_days: int
    next_updated: str | None
    score: float
    points: dict[str, float]
    problems: list[str]


def of(vault: survey.Survey, today: date) -> Stats:
    held = [artifact for _, _, artifact in vault.entries]
    by_type, by_priority = Counter(a.kind for a in held), Counter(a.priority for a in held)
    stale = sum(a.priority in _STALE_AFTER and staleness.age(a, today) > _STALE_AFTER[a.priority] for a in held)
    sessions: list[date | None] = []
    updates, problems = [], vault.problems()
    for context in vault.contexts:
        try:
            sessions += (days := session_log.days(context.folder))
            if None in days:
                log = context.folder.path / session_log.name_in(context.folder)
                problems.append(f"{log} has an ambiguous or impossible date in a heading. Write it as YYYY-MM-DD.")
            if found := survey.next_file(context.folder, vault.root):
                updates.append(updated_on(*found))
        except MemstoreError as error:
            problems.append(str(error))
    streak, updated = _streak(set(sessions), today), max(updates, default=None)
    points = {
        "artifacts": _points(len(held), {1: 1, 6: 1.5, 16: 2}),
        "critical": _points(by_priority[CRITICAL], {1: 1, 4: 2}),
        "seeds": _points(by_type["S"], {1: 0.5, 4: 1}),
        "next": _points(max(0, (today - updated).days), {0: 2, 1: 1.5, 8: 1, 31: 0.5}) if updated else 0,
        "stale": _points(stale, {0: 1.5, 1: 1, 4: 0}),
        "streak": _points(streak, {1: 0.5, 3: 1, 6: 1.5}),
    }
    return {
        "vault_root": str(vault.root),
        "files": len(vault.contexts),
        "artifacts": len(held),
        "by_type": {kind: by_type[kind] for kind in KINDS},
        "by_priority": {**dict.fromkeys(PRIORITIES, 0), **by_priority},
        "stale": stale,
        "sessions": len(sessions),
        "streak_days": streak,
        "next_updated": str(updated) if updated else None,
        "score": sum(points.values()),
        "points": points,
        "problems": problems,
    }


def updated_on(path: Path, text: str) -> date:
    line = re.search(r"(?i)updated\W{0,3}:(.*)", text)
    try:
        return (dates.meant_by(line[1]) if line else None) or date.fromtimestamp(path.stat().st_mtime)
    except dates.Unclear as error:
        raise MemstoreError(f"{path}: {error}") from error


def _streak(days: set[date | None], today: date) -> int:
    """Today's session may be yet to come."""
    last, length = today if today in days else today - timedelta(1), 0
    while last - timedelta(length) in days:
        length += 1
    return length


def _points(amount: int, from_amounts: dict[int, float]) -> float:
    return next((points for least, points in reversed(from_amounts.items()) if amount >= least), 0)
