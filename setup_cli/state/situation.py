"""Everything that a hook knows about the event in hand. Back ends and add-ons get it too."""

from __future__ import annotations

from setup_cli.base import projects, settings
from setup_cli.base.contexts import LOCAL, Contexts, Team, is_signed_in
from setup_cli.hosts import instruction_files
from setup_cli.memory.frame import Frame
from setup_cli.memory.model import ADVICE, FILE_SESSION, GENERAL
from setup_cli.state import pauses, staleness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from setup_cli.base.paths import Folders
    from setup_cli.hosts import Host
    from setup_cli.hosts.events import Event
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode
    from setup_cli.state.conversation import Conversation


class Situation:
    def __init__(
        self, folders: Folders, host: Host, event: Event, conversation: Conversation, *, is_a_trial: bool = False
    ) -> None:
        """A trial does not record the checkout."""
        self.folders = folders
        self.host = host
        self.event = event
        self.conversation = conversation
        self.settings = settings.load_for_host(folders)
        self.project = projects.at(folders, event.folder, remember=not is_a_trial) if event.folder else projects.NONE
        self.origin = self.project.origin()
        # The names under which its memories are recalled.
        self.names = (*self.project.read_names, GENERAL)
        self.contexts = Contexts(folders)
        self.joined = self.contexts.used_by(self.project)
        self.team = self.joined if isinstance(self.joined, Team) else None
        self.context = self.joined.context if self.joined else LOCAL
        self.is_capturing = self.settings.capture and not pauses.Pauses(folders).is_paused(self.project.pause_names)
        # The files of this tool call that are new to the conversation, each with the memories that may name it.
        self.files_met: dict[str, list[str]] = {}
        # Recall opens the stores, and fills the frame.
        self.readers: list[Reader] = []
        self.frame = Frame(min(host.events.CONTEXT_LIMIT, self.settings.context_max_chars))

    def is_signed_out(self) -> bool:
        return self.team is not None and not is_signed_in(self.folders, self.team)

    def get(self, memory_id: str) -> Episode | None:
        """From the first of the open stores that has it."""
        return next(filter(None, (reader.get(memory_id) for reader in self.readers)), None)

    def told(self) -> list[str]:
        """The marks of what the conversation has been told, in this frame too. Advice is apart."""
        fresh = (record.mark for record in self.frame.told if record.mark and record.reason != ADVICE)
        return [*self.conversation.told, *fresh]

    def advised(self) -> list[str]:
        return [*self.conversation.advice, *(record.mark for record in self.frame.told if record.reason == ADVICE)]

    def session_in_view(self) -> str | None:
        """Until it is compacted, the agent has its own conversation before it, and needs no note on that."""
        return None if self.conversation.was_compacted else self.event.session

    def has_loaded(self, episode: Episode) -> bool:
        """Whether it was read from a file that the host has given the model already."""
        root, was_read = self.project.root, episode["session"].startswith(FILE_SESSION)
        return bool(root and was_read and instruction_files.is_loaded(episode["source"], self.host, root))

    def marked(self, episodes: Iterable[Episode]) -> list[Episode]:
        """Give those whose files are gone or much changed their sentence, and a lower score."""
        return staleness.marked(self.folders, self.project, episodes)

    def placed(self, turn: Episode) -> Episode:
        """Name its branch, if that is not the one checked out here: its changes may be missing.

        Name its folder too if that is another, since "this package" meant that one.
        """
        if (folder := turn.get("folder", "")) not in ("", self.origin.get("folder", "")):
            turn = {**turn, "source": f"{turn['source']} in {folder}"}
        branch = turn.get("branch", "")
        is_elsewhere = branch not in ("", self.origin.get("branch", ""))
        return {**turn, "source": f"{turn['source']} on branch {branch}"} if is_elsewhere else turn
