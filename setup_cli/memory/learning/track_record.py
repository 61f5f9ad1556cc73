"""Writes advice together with its record, and retires what keeps failing."""

from collections.abc import Collection, Sequence

from setup_cli.memory.model import ADVICE_KINDS, Selection
from setup_cli.memory.types import Episode
from setup_cli.memory.writing import Writer

FAILURES_TO_RETIRE = 3


def replace(owner: Writer, among: Selection, advice: Sequence[Episode], sparing: Collection[str] = ()) -> None:
    """Make `advice` all that the owner has in `among`, adding each piece's track record to its `source`."""
    kept = set(sparing)
    for piece in advice:
        helped, failed = _record(owner, piece["id"])
        is_retired = failed >= FAILURES_TO_RETIRE and failed > helped
        # Advice that is still here was not forgotten here: the forgetting came with an import.
        is_forgotten = owner.tombstones().cover(piece) and not owner.get(piece["id"])
        if not (is_retired or is_forgotten):
            record = f"; helped {helped} of {helped + failed} times" if helped + failed else ""
            owner.write({**piece, "source": piece["source"] + record})
            kept.add(piece["id"])
    owner.drop_all_but(among.but(kinds=ADVICE_KINDS), kept)


def _record(owner: Writer, advice_id: str) -> tuple[int, int]:
    # The team's advice has no author, and everyone's sessions count for it.
    sql = (
        "SELECT verdict, count(*) FROM advice_uses WHERE org = ? AND advice = ? AND ? IN ('', author) GROUP BY verdict"
    )
    verdicts = dict(owner.database.execute(sql, [owner.viewer.org, advice_id, owner.viewer.person]))
    return verdicts.get("helped", 0), verdicts.get("failed", 0)
