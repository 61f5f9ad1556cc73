"""The worker that searches ReMe for one prompt. The agent waits for it, so it takes no lock and imports little."""

import os
import sys
import time

from setup_cli.backends import reme as reme_files
from setup_cli.backends.reme import notes
from setup_cli.base import files, log, paths, settings
from setup_cli.base.contexts import Contexts


def main(folders: paths.Folders, question: str) -> None:
    began = time.monotonic()
    asked = files.read_json(question)
    files.remove(question)
    os.chdir(folders.data)  # Not to hold on to the repository's folder.
    if not (asked and (reme := Contexts(folders).reme)):
        return
    chosen = settings.load_for_host(folders)
    found = []
    try:
        if reme.is_remote:
            from setup_cli.net import environment

            environment.adopt(folders)
        skipped = notes.made_from(folders, reme, *asked["in_view"]) if asked["in_view"] else ()
        # An answer that is too late for its own prompt goes with the conversation's next hook.
        found = notes.search(folders, reme, asked["prompt"], chosen, chosen.recall_limit, timeout=15, but=skipped)
    except Exception as error:
        log.write(folders, "recall from ReMe", log.describe(error))
    if not os.path.isdir(os.path.dirname(question)):
        return  # The user has left ReMe meanwhile.
    allowed = min(chosen.recall_timeout, reme_files.LONGEST_WAIT_SECONDS)
    reme_files.mark_slow(folders, reme, time.monotonic() - began >= allowed)
    files.write_json(question + reme_files.ANSWER_SUFFIX, {"notes": found})


if __name__ == "__main__":
    main(paths.locate(started_by_host=True), sys.argv[1])
