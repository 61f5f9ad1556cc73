"""Everything that a hook knows about the event in hand."""

from __future__ import annotations

from setup_cli.addons import starter
from setup_cli.base import projects, settings
from setup_cli.base.contexts import LOCAL, Contexts
from setup_cli.state import pauses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.paths import Folders
    from setup_cli.hosts import Host
    from setup_cli.hosts.events import Event
    from setup_cli.memory.model import Episode
    from setup_cli.state.conversation import Conversation


class Situation:
    def __init__(self, folders: Folders, host: Host, event: Event, conversation: Conversation) -> None:
        self.folders = folders
        self.host = host
        self.event = event
        self.conversation = conversation
        self.settings = settings.load_for_host(folders)
        self.project = projects.at(folders, event.folder) if event.folder else projects.NONE
        contexts = Contexts(folders)
        self.team = contexts.of(self.project)
        self.lost_team = contexts.lost_by(self.project)
        self.reme = contexts.reme_of(self.project)
        # As a queued event has it.
        self.context = self.team.key if self.team else self.reme.context if self.reme else LOCAL
        self.is_capturing = self.settings.capture and not pauses.load(folders).is_paused(self.project.pause_names)

    def is_loaded(self, episode: Episode) -> bool:
        """Whether it is from a file that the host has given the model already."""
        return starter.is_loaded(episode, self.host, self.project.root)
