"""How much memory has told the agents on this machine, day by day."""

from collections import Counter
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from setup_cli.base import clock
from setup_cli.base.paths import Folders
from setup_cli.memory import recalls, sqlite
from setup_cli.memory.reading import Reader
from setup_cli.service import ids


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
    for path, viewer in ids.on_this_machine(folders):
        if database := sqlite.open_for_hook(path):
            with closing(database):
                hours = recalls.by_hour(
                    Reader(database, viewer), clock.stamp(datetime.combine(first, time()).timestamp())
                )
            for hour, count, size in hours:
                day = datetime.fromisoformat(hour).replace(minute=30, tzinfo=UTC).astimezone().date()
                counts[day] += count
                sizes[day] += size
    return [Day(day, counts[day], sizes[day]) for day in (first + timedelta(at) for at in range(days))]
