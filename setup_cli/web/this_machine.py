"""The pages' view of all the memory that this machine's user has."""

from collections.abc import Sequence

from setup_cli.base import paths, projects
from setup_cli.base.projects import Project
from setup_cli.memory.model import GENERAL, Selection
from setup_cli.memory.types import Episode, Kept, Memory, Revision
from setup_cli.service import edit, queue
from setup_cli.service.forget import Forgetting, together
from setup_cli.service.open_memory import open_memory
from setup_cli.state import staleness


class ThisMachine:
    """Made anew for each request, so that it sees what commands and agents have done meanwhile."""

    title = "This machine"
    email = ""
    is_admin = False
    is_local = True

    def __init__(self, base: str, folder: str, notices: list[str], *, is_a_change: bool) -> None:
        """`notices` outlives the request, so that one from a change shows on the page after it."""
        self._folders, self._notices = paths.locate(), notices
        queue.catch_up_if_possible(self._folders)
        self._here = projects.at(self._folders, folder, remember=False)
        # A page, like an agent, waits for a failing server only briefly, and then leaves it alone for a while.
        routed = open_memory(self._folders, self._here, notices.append, agent_waits=not is_a_change)
        self.memory: Memory = routed
        self._routed = routed
        self.base, self.project = base, self._here.name
        self.authors: Sequence[str] = ["", *(team.person for team in routed.contexts.teams)]
        self.teams = {team.name: f"{team.server}/orgs/{team.org}/team" for team in routed.contexts.teams}

    def names_of(self, project: str) -> Sequence[str]:
        return self._named(project).read_names

    def can_publish(self, project: str) -> bool:
        return project in (self._here.name, GENERAL) and self._routed.team_of(self._here.name) is not None

    def remember(self, statement: Episode) -> Kept:
        paths.prepare(self._folders)
        return self.memory.remember(statement)

    def revise(self, revision: Revision) -> Kept:
        if revision.get("project") == self._here.name:
            revision = {**revision, "checkout": self._here.checkout}
        kept, remarks = edit.edit(self._folders, self.memory, revision)
        self._notices += remarks
        return kept

    def forget(self, memory_ids: Sequence[str]) -> None:
        with together(self._folders, self.memory):
            for each in memory_ids:
                forgetting = Forgetting(self._folders, self.memory, Selection(id=each))
                forgetting.run_among_others()
                self._notices += forgetting.notices()

    def stale_ids(self, project_names: Sequence[str] | None) -> list[str]:
        trees = [self._here, *projects.known(self._folders)]
        ours = (tree for tree in trees if project_names is None or tree.name in project_names)
        return list({key: None for tree in ours for key in staleness.found_in(self._folders, tree)})

    def take_notices(self) -> list[str]:
        """One for each cause, which is its first sentence."""
        taken, self._notices[:] = self._notices[::-1], []
        return list({notice.partition(". ")[0]: notice for notice in taken}.values())

    def _named(self, project: str) -> Project:
        return Project(project, (project,)) if project == GENERAL else self._routed.project_named(project)
