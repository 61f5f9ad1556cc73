"""What every back end speaks of: episodes, who is looking, and which episodes are meant."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any


FIELDS = ("id", "text", "kind", "source", "session", "author", "audience", "project", "created_at")
ORIGIN = ("checkout", "worktree", "branch", "folder", "agent", "speaker", "turn", "said_in")
LISTS = ("worked_in", "periods", "quotes")
AS_JSON = (*LISTS, "pinned")
EXTRAS = (
    "changed_at", *ORIGIN, "replaced_by", "former_kind", "status", "applies_in", "rated", "edited_at", "version_of",
    "marked", *AS_JSON,
)  # fmt: skip

# A person typed it, an agent stored it, or it was said in a script's run of an agent.
SPEAKERS = PERSON, AGENT, SCRIPT = "person", "agent", "script"

# In the place of a project's name: recalled in every project.
GENERAL = "(general)"

ME = "me"
TEAM = "team"

CONVERSATION = "conversation"
CORRECTION = "correction"
STANDING_KINDS = ("preference", CORRECTION)
# These hold until a later one replaces them.
BINDING_KINDS = (*STANDING_KINDS, "decision")
PROCEDURE = "procedure"
STATED_KINDS = (*BINDING_KINDS, PROCEDURE, "fact", "note")
# Learned from a rated session: for its kind of task, and for an error that it got past.
ADVICE = "advice"
FIX = "fix"
ADVICE_KINDS = (ADVICE, FIX)
# A statement that a newer one contradicts. It can be listed and exported, and is never recalled.
SUPERSEDED = "superseded"
# What `marked` can say. A wrong memory is SUPERSEDED by nothing, and a proposed rule waits for an admin.
WRONG, PROPOSED = "wrong", "proposed"
# Overheard, and perhaps a rule. It is recalled only when it matches, until it is repeated or accepted.
SUGGESTION = "suggestion"
TRACE = "trace"
# Extracted by a model, as a correction can be too.
INSIGHT = "insight"
TASK = "task"
# What a finished task leaves in a project.
SUMMARY = "summary"
SUMMARY_HEADING = " (task summary)"
# In the source of every episode whose words are a model's.
BY_A_MODEL = "by a model"
# What was read from a file has this, and then something that names the file, as its session.
FILE_SESSION = "file:"


class Viewer:
    """The person on whose behalf the engine works. The embedded store has one, with no name."""

    def __init__(self, org: str = "", person: str = "", *, is_admin: bool = False, is_service: bool = False) -> None:
        self.org = org
        self.person = person
        self.is_admin = is_admin
        self.is_service = is_service


class Selection:
    """The episodes that meet every condition given."""

    def __init__(
        self,
        *,
        id: str | None = None,
        session: str | None = None,
        projects: Sequence[str] | None = None,
        kinds: Sequence[str] | None = None,
        before: str | None = None,
    ) -> None:
        self.id = id
        self.session = session
        self.projects = projects
        self.kinds = kinds
        self.before = before

    def but(self, **conditions: Any) -> Selection:
        """A copy with these conditions in the place of its own."""
        return Selection(**vars(self) | conditions)

    def covers(self, episode: Mapping[str, Any]) -> bool:
        """Whether forgetting this selection reaches the episode. What is the team's goes only by its id."""
        from setup_cli.base.projects import names  # `memstore mcp` lists its tools without that package.

        is_private = episode["audience"] == ME
        is_named = self.id in (episode["id"], episode.get("version_of", episode["id"]))
        is_named = is_named or (is_private and self.id in (None, episode.get("turn")))
        project, checkout = episode.get("said_in") or episode["project"], episode.get("checkout", "")
        return (
            is_named
            and self.session in (None, episode["session"])
            and (
                self.projects is None
                or any(names.hold(self.projects, each, checkout) for each in (project, episode["project"]))
            )
            and (self.kinds is None or episode["kind"] in self.kinds)
            and (self.before is None or episode["created_at"] < self.before)
        )


def said_at(episode: Mapping[str, Any]) -> str:
    """When its words were last known to hold."""
    return str(episode.get("edited_at") or episode["created_at"])


def own_kind(episode: Mapping[str, Any]) -> str:
    """Its kind, or the one that it had before it was replaced or marked wrong."""
    return str(episode.get("former_kind") or episode["kind"])


def is_corrected(episode: Mapping[str, Any]) -> bool:
    """Whether the user has taken these words back: by an edit, or by marking them wrong."""
    return bool(episode.get("version_of")) or episode.get("marked") == WRONG
