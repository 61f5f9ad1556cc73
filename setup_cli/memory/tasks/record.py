"""A task as an episode: its title and description are the text, and its state is in fields. Hooks read this."""

from __future__ import annotations

from setup_cli.memory.model import GENERAL, ME, TASK, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode, Memory

STATES = PENDING, ACTIVE, DONE = "pending", "active", "done"
MOST = 10_000


class Task:
    def __init__(self, task_id: str, words: str, source: str, created_at: str) -> None:
        self.id = task_id
        self.title, _, self.description = words.partition("\n")
        self.source = source
        self.created_at = created_at
        # The checkouts in which it was added or started.
        self.checkout = ""
        self.status = PENDING
        self.projects: list[str] = []
        # When it was active. The last has no end while it is.
        self.periods: list[tuple[str, str]] = []

    @property
    def words(self) -> str:
        return f"{self.title}\n{self.description}".strip()

    @property
    def session(self) -> str:
        """The session of its summaries, and of the notes that were imported with it."""
        return f"task:{self.id}"

    @property
    def started_at(self) -> str:
        return self.periods[-1][0] if self.periods else ""

    def start(self, at: str) -> None:
        if self.status != ACTIVE:
            self.status = ACTIVE
            self.periods.append((at, ""))

    def stop(self, at: str, status: str) -> None:
        self.status = status
        self.periods = [(start, end or at) for start, end in self.periods]

    def was_active(self, at: str) -> bool:
        return any(start <= at and (not end or at < end) for start, end in self.periods)

    def episode(self) -> Episode:
        episode: Episode = {
            "id": self.id,
            "text": self.words,
            "kind": TASK,
            "source": self.source,
            "session": "",
            "author": "",
            "audience": ME,
            "project": GENERAL,
            "created_at": self.created_at,
            "checkout": self.checkout,
        }
        return with_state(episode, self)


def with_state(episode: Episode, task: Task) -> Episode:
    state = {"status": task.status, "worked_in": task.projects, "periods": [list(each) for each in task.periods]}
    return {name: value for name, value in {**episode, **state}.items() if value != []}  # type: ignore[return-value]


def read(episode: Episode) -> Task:
    """Parse a task. One that a model found has no state, and is pending in its project."""
    task = Task(episode["id"], episode["text"], episode["source"], episode["created_at"])
    task.checkout, task.status = episode.get("checkout", ""), episode.get("status", PENDING)
    task.projects = [episode["project"]] if episode["project"] != GENERAL else list(episode.get("worked_in", ()))
    task.periods = [(start, end) for start, end in episode.get("periods", ())]
    return task


def stored_in(memory: Memory | Reader) -> list[Task]:
    """Without those that only a model has found."""
    return read_all(memory.newest(Selection(projects=[GENERAL], kinds=[TASK]), MOST))


def read_all(episodes: list[Episode]) -> list[Task]:
    """Parse tasks. An import can bring a second active one; only the last started stays active."""
    tasks = [read(episode) for episode in episodes]
    active = sorted((task for task in tasks if task.status == ACTIVE), key=lambda task: task.started_at)
    for earlier, later in zip(active, active[1:], strict=False):  # noqa: RUF007 (hooks import little)
        earlier.stop(later.started_at, PENDING)
    return tasks
