"""Signing out, and what becomes of a person's work when they go."""

import os
import shutil
from contextlib import suppress

from setup_cli.auth import lifecycle, sign_ins
from setup_cli.backends import team as team_files
from setup_cli.backends.reme.outbox import Outbox
from setup_cli.backends.team import copy, status, sync
from setup_cli.base import files, projects
from setup_cli.base.contexts import Contexts, Team
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.cli import terminal
from setup_cli.cli.team import reme
from setup_cli.cli.terminal import counted, say, succeed, warn
from setup_cli.net import addresses
from setup_cli.state import spool
from setup_cli.worker import drain


def sign_out(folders: Folders, server: str) -> None:
    teams = [team for team in Contexts(folders).teams if team.server == server]
    _send(folders, teams)
    _revoke(folders, server)
    for team in teams:
        copy.remove(folders, team)
        _report_work(folders, team, f"until {team.email} signs in again")
    if teams:
        say("  This machine's copy of the team's memory is removed.")
        say("  Its projects still belong to the team: new work waits for `memstore login`.")
        say("  `memstore context use local` takes a project back, and `memstore context remove ORG` all of them.")


def leave(folders: Folders, team: Team, *, discard_unsent: bool) -> None:
    _send(folders, [team])
    if (unsent := _unsent(folders, team)) and not discard_unsent:
        found = status.of(folders, team)
        why = found.refused[-1] if found.refused else found.problem or "Run `memstore flush` to see why."
        raise MemstoreError(
            f"{team.name} was not removed, since it has not received {counted(unsent, 'write')}. {why}\n"
            "`memstore flush --refused retry` tries again; --discard-unsent leaves and deletes that work."
        )
    _take_off(folders, [team])
    copy.remove(folders, team)
    # A write that came just now is kept, for the day that this person joins again.
    is_emptied = discard_unsent or not _unsent(folders, team)
    if is_emptied and os.path.isdir(folder := team_files.path(folders, team.key)):
        files.when_free(shutil.rmtree, folder)
    succeed(f"Removed {team.name}, and this machine's copy of its memory. Its projects are local now.")
    if unsent:
        warn(f"Deleted without being sent: {counted(unsent, 'write')}.")
    _report_work(folders, team, f"until {team.email} joins again")
    say("  What the server holds stays there, and only an admin can end your membership.")
    if not any(other.server == team.server for other in Contexts(folders).teams):
        _revoke(folders, team.server)


def before_purge(folders: Folders) -> None:
    _send(folders, Contexts(folders).teams)
    if joined := Contexts(folders).reme:
        reme.send_before_leaving(folders, joined)
    for sign_in in sign_ins.everywhere(folders):
        _revoke(folders, sign_in.server)


def warn_of_purge(folders: Folders) -> None:
    for sign_in in sign_ins.everywhere(folders):
        say(f"It signs you out of {addresses.shown(sign_in.server)}. What that server holds stays there.")
    for team in Contexts(folders).teams:
        found = status.of(folders, team)
        if waiting := found.unsent + len(found.refused):
            say((f"Not yet sent to {team.name}: {counted(waiting, 'write')}. What cannot be sent now is lost.", "red"))
    if joined := Contexts(folders).reme:
        _warn_of_reme(Outbox(folders, joined))


def _warn_of_reme(box: Outbox) -> None:
    say(f"What ReMe at {addresses.shown(box.reme.server)} holds stays there, its transcripts included.")
    if not box.is_empty():
        say(("Some work has not reached ReMe yet. What cannot be sent now is lost.", "red"))


def remove_others(folders: Folders, server: str, person: str) -> None:
    """Someone has signed in: whoever used this server here before them is taken off."""
    others = [team for team in Contexts(folders).teams if team.server == server and team.person != person]
    if not others:
        return
    _drain(folders)
    _take_off(folders, others)
    for team in others:
        copy.remove(folders, team)
        warn(f"Removed {team.email}'s copy of {team.org}'s memory, and their choice of projects.")
        _report_work(folders, team, f"for {team.email} alone, and will never be sent as you")


def _take_off(folders: Folders, teams: list[Team]) -> None:
    contexts = Contexts(folders)
    contexts.remove({team.name for team in teams}, projects.known(folders))
    contexts.save()


def _unsent(folders: Folders, team: Team) -> int:
    found = status.of(folders, team)
    undrained = sum(files.read_json(path).get("context") == team.key for path in spool.waiting(folders))
    return found.unsent + len(found.refused) + undrained


def _drain(folders: Folders) -> None:
    """Hooks' events become the team's unsent work, and so are counted."""
    with suppress(MemstoreError, OSError):  # They stay queued; doctor says why.
        drain.catch_up(folders)


def _send(folders: Folders, teams: list[Team]) -> None:
    if teams:
        _drain(folders)
    for team in teams:
        with suppress(MemstoreError):  # What is left gets reported.
            sync.Link(folders, team, sync.TERMINAL).flush()


def _revoke(folders: Folders, server: str) -> None:
    if not sign_ins.load(folders, server):
        sign_ins.remove(folders, server)
        say(f"You are not signed in to {addresses.shown(server)}.")
        return
    ending = lifecycle.end(folders, server, may_prompt=terminal.can_ask())
    succeed(f"Signed out of {addresses.shown(server)}.")
    if ending.not_revoked:
        warn(f"The token was not revoked on the server. {ending.not_revoked}")
    if ending.left_in_keyring:
        warn(f"Delete memstore's entry for {addresses.shown(server)} from your keyring by hand.")


def _report_work(folders: Folders, team: Team, kept: str) -> None:
    found = status.of(folders, team)
    if found.unsent:
        warn(f"Not sent to {team.org}: {counted(found.unsent, 'write')}, kept {kept}.")
    if found.refused:
        warn(f"Refused by {team.org}: {counted(len(found.refused), 'write')}, kept on this machine.")
