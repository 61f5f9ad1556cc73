"""Memory as a text file, for a host with neither hooks nor MCP.

The host reads the one file in every project, so it holds only what the user marked as general, and nothing of a team's.
"""

import os
from contextlib import suppress

from setup_cli.base import files, log
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.memory.model import GENERAL, STANDING_KINDS, STATED_KINDS, Selection

_SCOPE = (
    "This holds only what applies in all of the user's projects. "
    "For this project's memories, ask the user to enter `/run memstore search WORDS`."
)


def refresh(folders: Folders) -> None:
    """Call it after memory has changed. Where setup has made no such file, it costs one look at the disk."""
    # Compared again after each write, so that a slow process cannot put back what another has just forgotten.
    with suppress(FileNotFoundError):
        while os.path.isfile(folders.digest) and (content := _content(folders)) != _stored(folders):
            try:
                files.write_private(folders.digest, content)
            except OSError as error:
                # A full disk still lets a file be emptied, and no memories are better than forgotten ones.
                log.write(folders, "digest", log.describe(error))
                with suppress(OSError):
                    os.truncate(folders.digest, 0)
                return


def _stored(folders: Folders) -> bytes:
    with open(folders.digest, "rb") as file:
        return file.read()


def _content(folders: Folders) -> bytes:
    from setup_cli.memory import rules, stores
    from setup_cli.memory.frame import Frame

    frame = Frame(max_bytes=9_000)
    frame.add(_SCOPE)
    others = [kind for kind in STATED_KINDS if kind not in STANDING_KINDS]
    try:
        with stores.local(folders, create=False) as memory:
            frame.fit(rules.read([memory], [GENERAL]).sections(frame.room * 0.6))
            found = memory.newest(Selection(projects=[GENERAL], kinds=others), 100)
            episodes = [each for each in found if not each.get("pinned")]
            frame.add_section("Other memories, newest first:", episodes, max_chars=600)
    except MemstoreError as error:
        log.write(folders, "digest", str(error))
    return f"{frame.text()}\n".encode(errors="replace")
