"""An event as it lies in the queue. A hook imports this only for type checking."""

from typing import Any, NotRequired, TypedDict


class Wishes(TypedDict):
    # The project's instruction files are to be read.
    wants_starter: NotRequired[bool]


class Item(Wishes):
    version: int
    host: str
    session: str
    kind: str
    at: float
    # The project's names, the current one first.
    project: list[str]
    root: str | None
    # The fields of a memory that say where it was made, and who was speaking.
    origin: NotRequired[dict[str, str]]
    # What the project used at that moment: "local", a team's key, or a `Reme.context`.
    context: str
    # Redacted, as far as the hook could know. Version 0.1.0 left all of that to the worker.
    text: str
    may_be_expanded: NotRequired[bool]
    # Marks of the secrets that hooks redacted, which the worker never sees.
    secret_marks: NotRequired[list[int]]
    tool: str
    changed_files: list[str]
    # The arguments of an `events.Call`, for one that the transcript will not show.
    call: dict[str, Any] | None
    # The advice that the conversation has been given.
    served: list[str]
    transcript: str
    # The transcript is read up to its size at the event, so that a late worker sees what a prompt one would.
    transcript_size: int
    private_until: int
    # Capture was off for the event before this one.
    follows_gap: bool
    wants_late_recall: NotRequired[bool]
