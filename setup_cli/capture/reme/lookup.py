"""The worker that searches ReMe for one prompt. The agent waits for it, so it takes no lock and imports little."""

from __future__ import annotations

import _thread
import os
import sys
import time

from setup_cli import files, log, paths, settings
from setup_cli.contexts import Contexts
from setup_cli.memory import reme as reme_files
from setup_cli.memory.reme import notes

# An answer that is too late for its own prompt goes with the conversation's next hook.
PATIENCE_SECONDS = 30


def main(folders: paths.Folders, question: str) -> None:
    began = time.monotonic()
    prompt = files.read_json(question).get("prompt", "")
    files.remove(question)
    os.chdir(folders.data)  # Not to hold on to the repository's folder.
    if not (reme := Contexts(folders).reme):
        return
    chosen = settings.load_for_host(folders)
    found = []
    try:
        if reme.is_remote:
            from setup_cli.auth import surroundings

            surroundings.adopt(folders)
        limit, least = chosen.recall_limit, chosen.recall_min_score
        found = notes.search(folders, reme, prompt, limit=limit, min_score=least, timeout=PATIENCE_SECONDS)
    except Exception as error:
        log.write(folders, "recall from ReMe", log.describe(error))
    if not os.path.isdir(os.path.dirname(question)):
        return  # The user has left ReMe meanwhile.
    if time.monotonic() - began < min(chosen.recall_timeout, reme_files.LONGEST_WAIT_SECONDS):
        files.remove(reme_files.slow_mark(folders, reme))
    else:
        files.write_json(reme_files.slow_mark(folders, reme), {"at": time.time()})
    files.write_json(question + reme_files.ANSWER_SUFFIX, {"notes": found})


def _end_at_deadline() -> None:
    time.sleep(PATIENCE_SECONDS * 2)  # A timeout does not cover a reply that trickles in.
    os._exit(1)


if __name__ == "__main__":
    _thread.start_new_thread(_end_at_deadline, ())
    main(paths.locate(started_by_host=True), sys.argv[1])
