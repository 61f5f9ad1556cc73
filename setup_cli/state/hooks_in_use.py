"""What an agent's hooks take care of. The start hook and the MCP server both ask, so that neither repeats the other."""

from __future__ import annotations

import os
import time

from setup_cli.base import files
from setup_cli.state import status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.contexts import Contexts
    from setup_cli.base.paths import Folders
    from setup_cli.hosts import Host

# Hooks can be switched off, or lose their trust, without our hearing of it.
_SILENT_SECONDS = 7 * 24 * 3600


def is_set_up(folders: Folders, host: Host) -> bool:
    """Whether the receipt names the host. A marketplace's plugin is in no receipt."""
    owners = files.read_json(os.path.join(folders.installer, "receipt.json")).get("installations", ())
    return any(owner.partition(":")[0] == host.name for owner in owners)


def has_memories(folders: Folders, contexts: Contexts) -> bool:
    return bool(contexts.teams) or os.path.exists(folders.has_memories)


def keep_sessions(folders: Folders, host: Host, *, with_memories: bool) -> bool:
    """Whether the host's hooks run, so that its model need not report its own sessions.

    A host may list the tools before its first hook. Setup's word is enough only while there is nothing to recall.
    """
    if time.time() - status.last_hook(folders, host.name).get("at", 0) < _SILENT_SECONDS:
        return True
    return not with_memories and is_set_up(folders, host) and host.traits.may_run_hooks()


def give_ids(folders: Folders, host: Host, *, with_memories: bool) -> bool:
    """Whether the opening names the project and the session.

    A host that names its conversation in each tool call can do without, which spares it an opening with nothing else.
    """
    return with_memories or not (host.traits.session_key and keep_sessions(folders, host, with_memories=False))
