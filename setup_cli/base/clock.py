"""Times are stored as UTC text with milliseconds, which sorts in time order."""

import time

_DAY = 24 * 3600
_UNITS = ((365 * _DAY, "year", 2), (30 * _DAY, "month", 2), (_DAY, "day", 1), (3600, "hour", 1), (60, "minute", 1))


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


def seconds(moment: str) -> float:
    """The inverse of `stamp`."""
    from datetime import datetime  # sqlite3 has loaded it for any hook that gets here.

    return datetime.fromisoformat(moment).timestamp()


def age(moment: str) -> str:
    """How long ago a stored time was, in words: "3 days ago"."""
    elapsed = time.time() - seconds(moment) if moment else 0
    for length, unit, fewest in _UNITS:
        if (count := int(elapsed // length)) >= fewest:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
