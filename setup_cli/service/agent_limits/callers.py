"""Finds the conversation behind a tool call or a command, without trusting the model's arguments."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from setup_cli import hosts
from setup_cli.base import files, homes, projects
from setup_cli.base.paths import Folders
from setup_cli.hosts import approval
from setup_cli.state import conversation, hooks_in_use, status

# A host that was killed reports no end.
_LONGEST_TURN_SECONDS = 24 * 3600
_MOST_READ = 100


class Caller(NamedTuple):
    # As a memory's source.
    name: str
    project: projects.Project
    # Empty if it is not known.
    session: str
    is_mid_turn: bool = False


def of_tool_call(
    folders: Folders, client: str, meta: Mapping[str, object], server_folder: str | None, named: projects.Project | None
) -> Caller | None:
    """Return None if the host itself asks for approval. `named` only picks among open conversations."""
    host = hosts.of_client(client)
    if not (host and approval.runs_without_asking(host, is_set_up=_is_set_up(folders, host))):
        return None
    session, is_sure = approval.session_of(host, meta, os.environ)
    here = _project_at(folders, approval.folder_in(meta) or server_folder or "")
    if session and ((known := _project_of(folders, host, session)) or is_sure):
        return Caller(client, known or here, session)
    found = _open_conversations(folders, host, client)
    # Some hosts start a server in the home folder or a plugin's, for all their conversations.
    own = _first_in(here, found) or (None if _is_a_checkout(here) else _likeliest(named, found))
    return own or Caller(client, here, "")


def of_shell(folders: Folders, here: projects.Project) -> Caller | None:
    """Return None in the user's terminal. An agent's project is the one that it began in."""
    if not (host := hosts.surrounding_host(os.environ)):
        return None
    if session := hosts.session_in(os.environ, host)[:200]:
        caller = Caller(host.name, _project_of(folders, host, session) or here, session)
    else:
        caller = _likeliest(here, _open_conversations(folders, host, host.name)) or Caller(host.name, here, "")
    return caller._replace(project=here) if caller.project.name == here.name else caller


def _is_set_up(folders: Folders, host: hosts.Host) -> bool:
    """Check the receipt, then for a hook that ran: a marketplace's plugin is in no receipt."""
    return hooks_in_use.is_set_up(folders, host) or bool(status.last_hook(folders, host.name))


def _project_of(folders: Folders, host: hosts.Host, session: str) -> projects.Project | None:
    place = _place_in(conversation.file_stem(folders, host.name, session) + conversation.SUFFIX)
    return _project_at(folders, place[1]) if place else None


def _open_conversations(folders: Folders, host: hosts.Host, name: str) -> list[Caller]:
    """Return the host's recent conversations: those in mid-turn first, then the last active."""
    dated = []
    for path in files.list_files(folders.in_data("conversations"), conversation.SUFFIX):
        if os.path.basename(path).startswith(f"{host.name}-"):
            with suppress(FileNotFoundError):
                dated.append((os.path.getmtime(path), path))
    recent = [path for at, path in sorted(dated, reverse=True) if time.time() - at < _LONGEST_TURN_SECONDS]
    places = list(filter(None, map(_place_in, recent[:_MOST_READ])))
    at = {folder: _project_at(folders, folder) for folder in {folder for _, folder, _ in places}}
    found = [Caller(name, at[folder], session, is_mid_turn) for session, folder, is_mid_turn in places]
    return sorted(found, key=lambda caller: not caller.is_mid_turn)


def _place_in(path: str) -> tuple[str, str, bool] | None:
    """Read what hooks have recorded: the session, its folder or "", and whether it is in mid-turn."""
    place = files.read_json(path).get("place")
    return tuple(place) if isinstance(place, list) and len(place) == 3 else None


def _first_in(project: projects.Project | None, found: list[Caller]) -> Caller | None:
    return next((caller for caller in found if project and caller.project.name == project.name), None)


def _likeliest(project: projects.Project | None, found: list[Caller]) -> Caller | None:
    """Prefer a conversation in mid-turn, since an idle one makes no call; then one in `project`."""
    busy = [caller for caller in found if caller.is_mid_turn] or found
    return _first_in(project, busy) or next(iter(busy), None)


def _project_at(folders: Folders, folder: str) -> projects.Project:
    return projects.at(folders, folder, remember=False) if folder else projects.NONE


def _is_a_checkout(project: projects.Project) -> bool:
    root = project.root
    return bool(root and root != os.path.realpath(homes.current()) and os.path.exists(os.path.join(root, ".git")))
