"""What a finished task leaves in one project, and how forgetting reaches it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from setup_cli.base.text import condensed
from setup_cli.memory import episodes
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.forgetting.tombstones import GAP
from setup_cli.memory.model import SUMMARY, SUMMARY_HEADING, Selection
from setup_cli.memory.tasks.record import Task
from setup_cli.memory.types import Episode, Quote
from setup_cli.memory.writing import Writer

_MAX_QUOTED = 30


def summary(task: Task, project: str, closing: str, learned: Sequence[Episode], at: str) -> Episode:
    lines, quoted = [task.title + SUMMARY_HEADING, *closing.splitlines()], learned[-_MAX_QUOTED:]
    quotes: list[Quote] = [
        {"line": line, "id": each["id"], "session": each["session"], "created_at": each["created_at"]}
        for line, each in enumerate(quoted, len(lines))
    ]
    lines += [f"- {condensed(each['text'], 400)}" for each in quoted]
    if len(learned) > _MAX_QUOTED:
        lines.append(f"`memstore task show {task.id}` has the {len(learned) - _MAX_QUOTED:,} before these.")
    key = stable_id(SUMMARY, task.id, project, len(task.periods))
    filed = episodes.new(key, "\n".join(lines), SUMMARY, project, source="task", session=task.session, at=at)
    return {**filed, "checkout": next(filter(None, (each.get("checkout") for each in quoted)), ""), "quotes": quotes}


@contextmanager
def following(owner: Writer, selection: Selection) -> Iterator[list[str]]:
    """Wrap a forget, then drop summary lines whose memory went or was cut. Yields the changed summaries' ids."""
    before = {
        cited: source["text"]
        for filed in owner.of_rare_kind(SUMMARY)
        for cited in (task_of(filed), *(quote["id"] for quote in filed.get("quotes", ())))
        if (source := owner.get(cited))
    }
    changed: list[str] = []
    yield changed
    gone = {cited for cited, text in before.items() if not (source := owner.get(cited)) or source["text"] != text}
    for filed in reversed(owner.of_rare_kind(SUMMARY)):
        quotes = filed.get("quotes", [])
        cut = {quote["line"] for quote in quotes if quote["id"] in gone or _is_covered(quote, filed, selection)}
        title, *lines = (
            line for number, line in enumerate(filed["text"].split("\n")) if not (number and number in cut)
        )
        kept: list[Quote] = [
            {**quote, "line": quote["line"] - sum(line < quote["line"] for line in cut)}
            for quote in quotes
            if quote["line"] not in cut
        ]
        title = GAP + SUMMARY_HEADING if task_of(filed) in gone else title
        if (text := "\n".join([title, *lines])) != filed["text"]:
            owner.write({**filed, "text": text, "quotes": kept})
            changed.append(filed["id"])


def task_of(filed: Mapping[str, Any]) -> str:
    return str(filed["session"].partition(":")[2])


def closing_of(filed: Mapping[str, Any]) -> str:
    """What was said as the task was finished. Nothing else has those words."""
    first_quote = min((quote["line"] for quote in filed.get("quotes", ())), default=None)
    return "\n".join(filed["text"].split("\n")[1:first_quote])


def _is_covered(quote: Quote, filed: Episode, selection: Selection) -> bool:
    """For a memory on a team's server. The first format kept only the end of its session, after an ellipsis."""
    session = quote["session"]
    if session.startswith("…") and (selection.session or "").endswith(session[1:]):
        session = selection.session or ""
    quoted: Episode = {**filed, "id": quote["id"], "session": session, "created_at": quote["created_at"]}
    return selection.kinds is None and selection.covers(quoted)
