"""How long this hook may take before it gives up and answers with nothing."""

import time

SECONDS = 2.5
# Hosts end a hook after 10 s.
_LATEST_SECONDS = 9.3

_extensions: list[float] = []


def extend(seconds: float) -> None:
    """Put the deadline off, for a wait that the user has asked for, or for doctor."""
    _extensions.append(seconds)


def wait() -> None:
    time.sleep(SECONDS)
    time.sleep(min(sum(_extensions), _LATEST_SECONDS - SECONDS))
