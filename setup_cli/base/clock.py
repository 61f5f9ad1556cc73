"""Times are stored as UTC text with milliseconds, which sorts in time order."""

import time


def stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03d}Z"


def now() -> str:
    return stamp(time.time())


def parse(text: str) -> str:
    """An ISO 8601 date or time, as stored. One with no zone is UTC. Raises ValueError."""
    from datetime import UTC, datetime

    moment = datetime.fromisoformat(text.strip())
    try:
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except OverflowError as error:
        raise ValueError(text) from error
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"
