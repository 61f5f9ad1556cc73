"""After accounts were merged on the server, moves local work to the account that was kept."""

import os
from dataclasses import replace

from setup_cli.auth import pending
from setup_cli.auth.account import Account
from setup_cli.backends import team as team_files
from setup_cli.backends.team import copy, names
from setup_cli.backends.team.outbox import Outbox
from setup_cli.base import files
from setup_cli.base.contexts import Contexts, Team
from setup_cli.base.locks import held
from setup_cli.base.paths import Folders
from setup_cli.service import queue

_LOCK_TIMEOUT = 45


def take_contexts(folders: Folders, server: str, who: Account) -> None:
    """Move former accounts' contexts. Each keeps its key, which queued work refers to."""
    if (request := pending.load(folders, server)) and request.person in who.former_ids:
        pending.save(folders, replace(request, person=who.id))
    contexts = Contexts(folders)
    if not (theirs := [team for team in contexts.teams_at(server) if team.person in who.former_ids]):
        return
    queue.catch_up_if_possible(folders)  # Saving the contexts keeps what is not captured by then from the team.
    for team in theirs:
        # A worker that is sending as the former account finishes first, or it would undo what follows.
        with held(team_files.lock_path(folders, team.key), _LOCK_TIMEOUT):
            copy.remove(folders, team)  # It names the former author.
            team.person, team.email = who.id, who.email
            contexts.save()


def take_unsent(folders: Folders, server: str, who: Account) -> None:
    """Move the writes that were set aside when their other account seemed to be someone else's."""
    for team in Contexts(folders).teams_at(server):
        if team.person != who.id:
            continue
        for person in (*who.former_ids, who.id):
            former = Team(server, team.org, person, "", [])
            if former.key != team.key and os.path.isdir(team_files.path(folders, former.key)):
                _move_queue(folders, former, team)


def _move_queue(folders: Folders, former: Team, team: Team) -> None:
    with held(team_files.lock_path(folders, team.key), _LOCK_TIMEOUT):
        for name in names.used(folders, former):
            names.note_use(folders, team, name)
        old, new = Outbox(folders, former.key), Outbox(folders, team.key)
        for source, target in ((old.waiting, new.waiting), (old.held, new.held), (old.refused, new.refused)):
            for path in source.paths():
                files.make_private_folder(target.folder)
                # A write's name starts with its time, so the two queues fall into order.
                files.replace(path, os.path.join(target.folder, os.path.basename(path)))
