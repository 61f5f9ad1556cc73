"""VS Code documents no transcript, so only what its payloads hold is kept."""

from collections.abc import Iterable, Iterator

from setup_cli.hosts.transcript import Row, Step, Use

USE = Use.LAST_RESORT


def steps(rows: Iterable[Row]) -> Iterator[Step]:
    return iter(())
