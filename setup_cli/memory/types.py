"""The shapes of what back ends take and give, and their protocols. A hook imports this only for type checking."""

from collections.abc import Iterator, Sequence
from typing import Literal, NotRequired, Protocol, TypedDict

from setup_cli.memory.model import Selection


class Quote(TypedDict):
    """The memory that a line of a summary quotes. It may be on a team's server, so this says what selects it."""

    line: int
    id: str
    session: str
    created_at: str


class Episode(TypedDict):
    """One remembered thing. This is also its form in JSON output and in exports. Empty extras are left out."""

    # It stays the same when the memory is changed or moved.
    id: str
    text: str
    kind: str
    source: str
    session: str
    author: str
    audience: str
    project: str
    created_at: str
    changed_at: NotRequired[str]
    # Where it came from. A statement that several checkouts have made has all their ids, with spaces between.
    checkout: NotRequired[str]
    # The name that git gives a linked worktree. Empty in the main one.
    worktree: NotRequired[str]
    branch: NotRequired[str]
    folder: NotRequired[str]
    agent: NotRequired[str]
    # One of SPEAKERS.
    speaker: NotRequired[str]
    # The turn in which a statement was overheard or stored.
    turn: NotRequired[str]
    # The project in which a general correction was made.
    said_in: NotRequired[str]
    # Of a rule for one folder of its project: that folder, from the top of the working tree.
    applies_in: NotRequired[str]
    # Of a turn: "bad" if its conversation was rated so.
    rated: NotRequired[str]
    # Of a SUPERSEDED statement.
    replaced_by: NotRequired[str]
    former_kind: NotRequired[str]
    # When the user last corrected its text, or said that it still holds.
    edited_at: NotRequired[str]
    # Of the SUPERSEDED row that keeps a memory's text from before an edit: that memory's id.
    version_of: NotRequired[str]
    # WRONG or PROPOSED.
    marked: NotRequired[str]
    # It opens every conversation, before the other rules.
    pinned: NotRequired[bool]
    # Of a task. The last period has no end while it is active. A fix has in `periods` the last times it was needed.
    status: NotRequired[str]
    worked_in: NotRequired[list[str]]
    periods: NotRequired[list[list[str]]]
    # Of a summary.
    quotes: NotRequired[list[Quote]]
    # In search results only: higher is better.
    score: NotRequired[float]
    # In results only, of a turn: the objection, replacement or bad rating that came after it.
    followed_by: NotRequired[str]
    # In results only: a sentence, if a file that it rests on is gone or much changed.
    stale: NotRequired[str]
    # In the results of browsing only: the rules that the viewer has said can hold beside it.
    beside: NotRequired[list[str]]
    # On its way to the store only: the id of the statement that it is to replace.
    replaces: NotRequired[str]


class Kept(TypedDict):
    statement: Episode
    replaced: list[Episode]


class Changes(TypedDict):
    """What forgetting would do. The lists are as things stand before it, and only `counts` is never cut short."""

    erased: list[Episode]
    # They lose a passage or a line.
    shortened: list[Episode]
    # Replaced statements that hold again.
    restored: list[Episode]
    counts: dict[str, int]


class Revision(TypedDict):
    """A person's change to one memory. What is left out stays."""

    id: str
    text: NotRequired[str]
    kind: NotRequired[str]
    project: NotRequired[str]
    # With `project`: the checkout that it now belongs to.
    checkout: NotRequired[str]
    pinned: NotRequired[bool]
    is_wrong: NotRequired[bool]
    # Its words still hold, whatever has happened to the files that it names.
    is_confirmed: NotRequired[bool]
    # The id of a rule that it does not conflict with.
    beside: NotRequired[str]
    # Another store has taken it over, so this one deletes it and does not forget it.
    has_left: NotRequired[bool]


class Filter(TypedDict, total=False):
    """The memories that a person wants to look through. They meet every condition given."""

    projects: Sequence[str] | None
    kinds: Sequence[str]
    audience: str
    agents: Sequence[str]
    session: str
    since: str
    before: str
    # The last may be half typed.
    words: str
    # Only those that open a conversation, or only the others.
    are_rules: bool
    marked: str
    ids: Sequence[str]
    # Its earlier texts, and the statements that it has replaced.
    replaced_by: str
    # Without the words that the user has taken back.
    for_an_agent: bool


class Found(TypedDict):
    # Newest first or, for words, best first.
    results: list[Episode]
    # For words, it is no more than those that were looked at.
    total: int


class Facets(TypedDict):
    """The values that there are to filter by."""

    projects: list[str]
    kinds: list[str]
    agents: list[str]


class Recall(TypedDict):
    """One memory that a conversation was told. It holds no words. With no id, it stands for the frame around them."""

    id: str
    session: str
    created_at: str
    # The kind of the hook's event.
    event: str
    reason: str
    # In bytes of the agent's context.
    size: int


class ForgottenWords(TypedDict):
    """A general memory's text, as a store that never held the memory needs it to cut quotations."""

    words: int
    digest: str
    # Set if the words are so common that they go from this session alone.
    session: str
    said_at: str
    until: str


class Move(TypedDict):
    """Memories that go to another project."""

    projects: list[str]
    into: str
    # Those of these sessions and with these ids that name no checkout are first marked as this one's.
    checkout: str
    sessions: list[str]
    ids: list[str]


class Report(TypedDict):
    """News of a session. The turns of its trace travel beside it, each in the shape of an episode."""

    session: str
    harness: str
    project: str
    at: str
    # The ids of the advice that it has been given.
    served: list[str]
    has_ended: bool
    checkout: NotRequired[str]
    recalls: NotRequired[list[Recall]]


class Rating(TypedDict):
    # None for the latest in these projects.
    session: str | None
    projects: list[str]
    reward: float
    reason: str
    at: str


class Session(TypedDict):
    session: str
    project: str
    source: str
    created_at: str
    active_at: str
    has_ended: bool
    reward: float | None
    reason: str
    # The id of each piece that it was given, and the verdict on it.
    advice: dict[str, str]
    trace: list[str]
    # What its first real prompt asked, and its last turn's branch.
    subject: str
    branch: str
    turns: int


class Topic(TypedDict):
    """Something that there is a brief on: a project, or a subject from the schema, which says what it is about."""

    name: str
    about: str
    active_at: str


class Point(TypedDict):
    text: str
    # The ids of episodes.
    sources: list[str]


class Brief(TypedDict):
    name: str
    # A model's, and empty without one.
    summary: list[Point]
    summarised_at: str
    summary_is_queued: bool
    sections: dict[str, list[Episode]]


class Briefer(Protocol):
    def topics(self) -> list[Topic]: ...

    def brief(self, names: Sequence[str], *, refresh: bool) -> Brief:
        """On one subject, or on a project under all its names. It never waits for a model."""


class OfflineWriter(Protocol):
    """What the worker needs of a back end."""

    def capture(self, notes: Sequence[Episode], replacing: str | None = None) -> None:
        """Store what nobody asked to keep, by id, less whatever has been forgotten.

        With `replacing`, the notes become all that there is under that session: a file's new version.
        """

    def record(self, report: Report, turns: Sequence[Episode]) -> None: ...

    def record_recalls(self, report: Report) -> None:
        """Store only the report's `recalls`."""

    def forget(self, selection: Selection) -> int: ...


class Memory(OfflineWriter, Protocol):
    def remember(self, statement: Episode) -> Kept:
        """Store what has just been said. The same words in the same project stay one memory."""

    def put(self, episodes: Sequence[Episode], *, even_if_forgotten: bool = False) -> dict[str, int]:
        """Store imported episodes, replacing by id. Counts those that were "new", and those left "forgotten"."""

    def get(self, episode_id: str) -> Episode | None: ...

    def search(self, query: str, projects: Sequence[str] | None, limit: int) -> list[Episode]:
        """Best first, in these projects or, for None, in all."""

    def newest(self, selection: Selection, limit: int) -> list[Episode]: ...

    def browse(self, wanted: Filter, limit: int) -> Found: ...

    def facets(self) -> Facets: ...

    def starting_with(self, start: str, field: Literal["id", "session"]) -> list[str]:
        """Up to 20 of the ids of memories, or of conversations, that start so."""

    def revise(self, revision: Revision) -> Kept: ...

    def recalls(self, selection: Selection, limit: int) -> list[Recall]:
        """What was told, by a session or a memory's id. Newest first."""

    def export(self, selection: Selection) -> Iterator[Episode]:
        """Every selected episode of the user's own, in the order stored."""

    def count(self, selection: Selection) -> int:
        """How many episodes `forget` would remove."""

    def preview(self, selection: Selection, limit: int) -> Changes: ...

    def move(self, move: Move) -> int: ...

    def rate(self, rating: Rating) -> str | None:
        """The session that was rated; None if there is none, and "" if that is not known yet."""

    def sessions(self, selection: Selection, limit: int) -> list[Session]: ...

    def advice(self, query: str, projects: Sequence[str]) -> list[Episode]:
        """Candidates, each with its usefulness as its score."""


class BriefingMemory(Memory, Briefer, Protocol):
    pass
