"""Lets other writers in during a long job."""

import time

# Twice what passes between two tries of a writer who waits.
_SECONDS = 0.006


def give_way(turns: int = 1) -> None:
    """Call it between two transactions."""
    time.sleep(turns * _SECONDS)
