"""Signing out, and what becomes of a person's work when they go."""

from contextlib import suppress

from setup_cli.auth import addresses, lifecycle, sign_ins
from setup_cli.capture import spool, worker
from setup_cli.cli import terminal
from setup_cli.cli.terminal import counted, say
from setup_cli.contexts import LOCAL, Contexts, Team
from setup_cli.errors import MemstoreError
from setup_cli.memory.team import copy, status, sync
from setup_cli.paths import Folders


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
        say("  `memstore context use local` takes a project back.")


def before_purge(folders: Folders) -> None:
    _send(folders, Contexts(folders).teams)
    for sign_in in sign_ins.everywhere(folders):
        _revoke(folders, sign_in.server)


def warn_of_purge(folders: Folders) -> None:
    for sign_in in sign_ins.everywhere(folders):
        say(f"It signs you out of {addresses.shown(sign_in.server)}. What that server holds stays there.")
    for team in Contexts(folders).teams:
        found = status.of(folders, team)
        if waiting := found.unsent + len(found.refused):
            say((f"Not yet sent to {team.name}: {counted(waiting, 'write')}. What cannot be sent now is lost.", "red"))


def remove_others(folders: Folders, server: str, person: str) -> None:
    """Someone has signed in: whoever used this server here before them is taken off."""
    others = [team for team in Contexts(folders).teams if team.server == server and team.person != person]
    if not others:
        return
    _drain(folders)
    contexts = Contexts(folders)
    names = {team.name for team in others}
    contexts.teams = [team for team in contexts.teams if team.name not in names]
    # A project that was chosen by hand must not fall to another team's pattern.
    contexts.chosen = {
        project: LOCAL if choice in names else choice
        for project, choice in contexts.chosen.items()
        if choice not in names or contexts.teams
    }
    contexts.save()
    for team in others:
        copy.remove(folders, team)
        say(("! ", "yellow"), f"Removed {team.email}'s copy of {team.org}'s memory, and their choice of projects.")
        _report_work(folders, team, f"for {team.email} alone, and will never be sent as you")


def _drain(folders: Folders) -> None:
    """Hooks' events become the team's unsent work, and so are counted."""
    if spool.waiting(folders):
        with suppress(MemstoreError, OSError), worker.exclusive(folders):  # They stay queued; doctor says why.
            worker.drain(folders)


def _send(folders: Folders, teams: list[Team]) -> None:
    if teams:
        _drain(folders)
    for team in teams:
        with suppress(MemstoreError):  # What is left gets reported.
            sync.Link(folders, team, sync.TERMINAL).exchange()


def _revoke(folders: Folders, server: str) -> None:
    if not sign_ins.load(folders, server):
        sign_ins.remove(folders, server)
        say(f"You are not signed in to {addresses.shown(server)}.")
        return
    ending = lifecycle.end(folders, server, may_prompt=terminal.can_ask())
    say(("✓ ", "green"), f"Signed out of {addresses.shown(server)}.")
    if ending.not_revoked:
        say(("! ", "yellow"), f"The token was not revoked on the server. {ending.not_revoked}")
    if ending.left_in_keyring:
        say(("! ", "yellow"), f"Delete memstore's entry for {addresses.shown(server)} from your keyring by hand.")


def _report_work(folders: Folders, team: Team, kept: str) -> None:
    found = status.of(folders, team)
    if found.unsent:
        say(("! ", "yellow"), f"Not sent to {team.org}: {counted(found.unsent, 'write')}, kept {kept}.")
    if found.refused:
        say(("! ", "yellow"), f"Refused by {team.org}: {counted(len(found.refused), 'write')}, kept on this machine.")
