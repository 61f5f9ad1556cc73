"""How much memory has told the agents on this machine, day by day."""

from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from setup_cli.backends import stores
from setup_cli.base import clock
from setup_cli.base.paths import Folders
from setup_cli.memory import recalls


class Day(NamedTuple):
    day: date
    recalls: int
    # Bytes of the agents' context.
    size: int


def by_day(folders: Folders, days: int) -> list[Day]:
    """The user's own days, up to today."""
    first = date.today() - timedelta(days - 1)
    counts: Counter[date] = Counter()
    sizes: Counter[date] = Counter()
    since = clock.stamp(datetime.combine(first, time()).timestamp())
    with stores.opened(folders) as readers:
        hours = [each for reader in readers.values() for each in recalls.by_hour(reader, since)]
    for hour, count, size in hours:
        day = datetime.fromisoformat(hour).replace(minute=30, tzinfo=UTC).astimezone().date()
        counts[day] += count
        sizes[day] += size
    return [Day(day, counts[day], sizes[day]) for day in (first + timedelta(at) for at in range(days))]
