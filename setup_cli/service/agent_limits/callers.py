"""Finds the conversation that a tool call or a command comes from. Nothing here rests on the model's arguments."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from setup_cli import hosts
from setup_cli.base import files, homes, projects
from setup_cli.base.paths import Folders
from setup_cli.hosts import approval
from setup_cli.service.agent_limits import live
from setup_cli.state import status


class Caller(NamedTuple):
    # As a memory's source.
    name: str
    project: projects.Project
    # Empty if it is not known.
    session: str


def of_tool_call(
    folders: Folders, client: str, meta: Mapping[str, object], server_folder: str | None, named: projects.Project | None
) -> Caller | None:
    """None where the host's own settings decide whether to ask. `named` only chooses among open conversations."""
    host = approval.host_of(client)
    if not (host and approval.runs_without_asking(host, is_set_up=_is_set_up(folders, host))):
        return None
    session, is_sure = approval.session_of(host, meta, os.environ)
    here = _project_at(folders, approval.folder_in(meta) or server_folder or "")
    if session and ((known := live.with_id(folders, host.name, session)) or is_sure):
        return Caller(client, _project_at(folders, known.folder) if known else here, session)
    found = _open_conversations(folders, host, client)
    # Some hosts start a server in the home folder or a plugin's, for all their conversations.
    if own := _first_in(here, found) or (None if _is_a_checkout(here) else _likeliest(named, found)):
        return own
    return Caller(client, here, "")


def of_shell(folders: Folders, here: projects.Project) -> Caller | None:
    """None in the user's terminal. An agent can change folder, and its conversation stays where it began."""
    if not (host := hosts.surrounding_host(os.environ)):
        return None
    if session := hosts.session_in(os.environ, host)[:200]:
        known = live.with_id(folders, host.name, session)
        caller = Caller(host.name, _project_at(folders, known.folder) if known else here, session)
    else:
        caller = _likeliest(here, _open_conversations(folders, host, host.name)) or Caller(host.name, here, "")
    return caller._replace(project=here) if caller.project.name == here.name else caller


def _is_set_up(folders: Folders, host: hosts.Host) -> bool:
    """A plugin from a marketplace is in no receipt, and shows itself by its hooks."""
    owners = files.read_json(os.path.join(folders.installer, "receipt.json")).get("installations", ())
    return any(owner.partition(":")[0] == host.name for owner in owners) or bool(status.last_hook(folders, host.name))


def _open_conversations(folders: Folders, host: hosts.Host, name: str) -> list[tuple[Caller, bool]]:
    """Each with whether a turn is under way in it. Those in which one is come first."""
    found = sorted(live.candidates(folders, host.name), key=lambda each: not each.is_mid_turn)
    at = {folder: _project_at(folders, folder) for folder in {each.folder for each in found}}
    return [(Caller(name, at[each.folder], each.session), each.is_mid_turn) for each in found]


def _first_in(project: projects.Project | None, found: list[tuple[Caller, bool]]) -> Caller | None:
    return next((caller for caller, _ in found if project and caller.project.name == project.name), None)


def _likeliest(project: projects.Project | None, found: list[tuple[Caller, bool]]) -> Caller | None:
    """A conversation that waits for its user makes no call, so it opens its project to no other."""
    busy = [each for each in found if each[1]] or found
    return _first_in(project, busy) or (busy[0][0] if busy else None)


def _project_at(folders: Folders, folder: str) -> projects.Project:
    return projects.at(folders, folder, remember=False) if folder else projects.NONE


def _is_a_checkout(project: projects.Project) -> bool:
    root = project.root
    return bool(root and root != os.path.realpath(homes.current()) and os.path.exists(os.path.join(root, ".git")))
