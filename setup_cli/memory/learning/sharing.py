"""The team's advice. It is made only of steps, and words for the task, that enough people's sessions each hold."""

from collections import defaultdict
from collections.abc import Iterable

from setup_cli.memory import episodes
from setup_cli.memory.database import Database
from setup_cli.memory.episodes import stable_id
from setup_cli.memory.learning import policy, track_record
from setup_cli.memory.learning.lessons import MAX_STEPS, Lesson
from setup_cli.memory.model import ADVICE, TEAM, Selection, Viewer
from setup_cli.memory.search.terms import Terms
from setup_cli.memory.types import Episode
from setup_cli.memory.writing import Writer

_STEP, _PITFALL = "step", "pitfall"


def offer(database: Database, viewer: Viewer, session: str, project: str, lesson: Lesson | None) -> None:
    """Replace one session's contribution, and rebuild the team's advice."""
    owner = [viewer.org, viewer.person, session]
    had = database.execute("DELETE FROM lesson_parts WHERE org = ? AND author = ? AND session = ? RETURNING 1", owner)
    if lesson:
        parts = [(_STEP, step) for step in lesson.steps if lesson.is_good]
        parts += [(_PITFALL, failure.step) for failure in lesson.failures]
        topic = " ".join(word for word, meaning in Terms(lesson.task).words.items() if meaning)
        for position, (role, text) in enumerate(parts):
            database.execute(
                "INSERT INTO lesson_parts (org, author, session, project, role, text, topic, position) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [*owner, project, role, text, topic, position],
            )
    if had or lesson:
        rebuild(database, viewer.org, [project])


def withdraw(database: Database, org: str, person: str) -> None:
    projects = database.execute(
        "DELETE FROM lesson_parts WHERE org = ? AND author = ? RETURNING project", [org, person]
    )
    rebuild(database, org, [project for (project,) in projects])


def move_with_sessions(database: Database, viewer: Viewer, project: str) -> None:
    """Move the lessons of a person's sessions that have moved into this project."""
    theirs = (
        "org = ? AND author = ? AND project <> ? "
        "AND session IN (SELECT session FROM sessions WHERE org = ? AND author = ? AND project = ?)"
    )
    values = [viewer.org, viewer.person, project] * 2
    if left := database.execute(f"SELECT DISTINCT project FROM lesson_parts WHERE {theirs}", values):
        database.execute(f"UPDATE lesson_parts SET project = ? WHERE {theirs}", [project, *values])
        rebuild(database, viewer.org, [project, *(name for (name,) in left)])


def rebuild_all(database: Database, org: str) -> None:
    projects = database.execute("SELECT DISTINCT project FROM lesson_parts WHERE org = ?", [org])
    rebuild(database, org, [project for (project,) in projects])


def rebuild(database: Database, org: str, projects: Iterable[str]) -> None:
    database.lock(f"votes in {org}")
    org_policy = policy.Policy(database, org)
    for project in set(projects):
        advice = _advice(database, org, project, org_policy) if org_policy.learning == policy.ON else []
        track_record.replace(Writer(database, Viewer(org)), Selection(projects=[project]), advice)


def _advice(database: Database, org: str, project: str, org_policy: policy.Policy) -> list[Episode]:
    minimum = org_policy.schema
    shared = database.execute(
        "SELECT role, text, count(DISTINCT author) FROM lesson_parts WHERE org = ? AND project = ? GROUP BY role, text "
        "HAVING count(DISTINCT author) >= ? AND count(*) >= ? ORDER BY avg(position), text",
        [org, project, minimum.people, minimum.sessions],
    )
    by_topic: dict[str, list[tuple[str, str, int]]] = defaultdict(list)
    for role, text, people in shared:
        sql = "SELECT author, topic FROM lesson_parts WHERE org = ? AND project = ? AND role = ? AND text = ?"
        by_topic[_common_words(database.execute(sql, [org, project, role, text]), minimum.people)].append(
            (role, text, people)
        )
    return [_piece(project, topic, parts) for topic, parts in by_topic.items()]


def _common_words(topics: list[tuple[str, ...]], people: int) -> str:
    authors: dict[str, set[str]] = defaultdict(set)
    for author, topic in topics:
        for word in topic.split():
            authors[word].add(author)
    # Sorted, since their order would be one person's.
    return ", ".join(sorted(word for word in authors if len(authors[word]) >= people)[:30])


def _piece(project: str, topic: str, parts: list[tuple[str, str, int]]) -> Episode:
    steps = [text for role, text, _ in parts if role == _STEP][:MAX_STEPS]
    lines = [f"Task: {topic}"] if topic else []
    lines += [f"Steps that worked: {'; '.join(steps)}"] if steps else []
    lines += [f"Pitfall: {text} failed" for role, text, _ in parts if role == _PITFALL][:MAX_STEPS]
    advice_id = stable_id("team advice", project, topic)
    source = f"rated sessions of {min(people for _, _, people in parts)} teammates"
    return episodes.new(advice_id, "\n".join(lines), ADVICE, project, source=source, audience=TEAM)
