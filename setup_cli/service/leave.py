"""Signs out of a back end or leaves it, and deals with unsent work."""

from collections.abc import Sequence

from setup_cli import backends
from setup_cli.auth import lifecycle, sign_ins
from setup_cli.backends.team import copy, status
from setup_cli.backends.types import Voice
from setup_cli.base import projects
from setup_cli.base.contexts import Contexts, Joined, Team
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.base.text import counted
from setup_cli.net import addresses
from setup_cli.service import code_files, queue


def sign_out(folders: Folders, server: str, voice: Voice) -> None:
    teams = Contexts(folders).teams_at(server)
    _send(folders, teams, voice)
    _revoke(folders, server, voice)
    for team in teams:
        copy.remove(folders, team)
        voice.warn(*status.work_kept(folders, team, f"until {team.email} signs in again"))
    if teams:
        code_files.forget(folders)
        voice.say("  This machine's copy of the team's memory is removed.")
        voice.say("  Its projects still belong to the team: new work waits for `memstore login`.")
        voice.say("  `memstore context use local` takes a project back, and `memstore context remove ORG` all of them.")


def leave(
    folders: Folders, joined: Joined, voice: Voice, *, keep_unsent: bool = False, discard_unsent: bool = False
) -> None:
    """Make its projects local. It refuses while work is unsent, unless told what to do with that."""
    backend = backends.of(folders, joined)
    if (unsent := _send(folders, [joined], voice)) and not (keep_unsent or discard_unsent):
        raise MemstoreError(
            f"{joined.name} was not removed, since it has not received {counted(unsent, 'write')}."
            f"{backend.why_unsent()}; --discard-unsent leaves and deletes that work."
        )
    _remove_contexts(folders, [joined])
    backend.clear(voice, unsent, discard_unsent=discard_unsent)
    code_files.forget(folders)
    if isinstance(joined, Team) and not Contexts(folders).teams_at(joined.server):
        _revoke(folders, joined.server, voice)


def warn_of_purge(folders: Folders, voice: Voice) -> None:
    for sign_in in sign_ins.everywhere(folders):
        voice.say(f"It signs you out of {addresses.shown(sign_in.server)}. What that server holds stays there.")
    for backend in backends.every(folders):
        backend.warn_of_purge(voice)


def before_purge(folders: Folders, voice: Voice) -> None:
    """Send what can be sent, and sign out everywhere."""
    _send(folders, Contexts(folders).joined, voice)
    for sign_in in sign_ins.everywhere(folders):
        _revoke(folders, sign_in.server, voice)


def remove_others(folders: Folders, server: str, person: str, voice: Voice) -> None:
    """Once someone has signed in, remove the contexts and copies of whoever used this server here before them."""
    others = [team for team in Contexts(folders).teams_at(server) if team.person != person]
    if not others:
        return
    queue.catch_up_if_possible(folders)
    _remove_contexts(folders, others)
    for team in others:
        copy.remove(folders, team)
        voice.warn(f"Removed {team.email}'s copy of {team.org}'s memory, and their choice of projects.")
        voice.warn(*status.work_kept(folders, team, f"for {team.email} alone, and will never be sent as you"))
    code_files.forget(folders)


def _send(folders: Folders, leaving: Sequence[Joined], voice: Voice) -> int:
    """Try to send what waits, the hooks' events too. Returns how many writes are left."""
    if leaving:
        queue.catch_up_if_possible(folders)
    return sum(backends.of(folders, joined).send_before_leaving(voice) for joined in leaving)


def _remove_contexts(folders: Folders, leaving: Sequence[Joined]) -> None:
    contexts = Contexts(folders)
    contexts.remove({joined.name for joined in leaving}, projects.known(folders))
    contexts.save()


def _revoke(folders: Folders, server: str, voice: Voice) -> None:
    if not sign_ins.load(folders, server):
        sign_ins.remove(folders, server)
        voice.say(f"You are not signed in to {addresses.shown(server)}.")
        return
    ending = lifecycle.end(folders, server, may_prompt=voice.can_ask())
    voice.succeed(f"Signed out of {addresses.shown(server)}.")
    if ending.not_revoked:
        voice.warn(f"The token was not revoked on the server. {ending.not_revoked}")
    if ending.left_in_keyring:
        voice.warn(f"Delete memstore's entry for {addresses.shown(server)} from your keyring by hand.")
