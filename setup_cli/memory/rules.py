"""The rules that open a conversation: which of them fit, under whose name, and what is said of the rest."""

from __future__ import annotations

from setup_cli.base.projects import names
from setup_cli.memory.frame import Section, fitting, recalled
from setup_cli.memory.model import ME, TEAM, WRONG, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence

    from setup_cli.memory.frame import Recalled, Sections
    from setup_cli.memory.reading import Reader
    from setup_cli.memory.types import Episode, Memory

# The reason that their records give.
RULE = "rule"
# Their share of an opening's room.
SHARE = 0.45
_HEADINGS = {
    ME: "The user's preferences, newest first:",
    TEAM: "The team's rules, newest first. Where one differs from the user's own, the user's holds:",
}
_HEADINGS_OF_NEWS = {
    ME: "The user's preferences, added since this conversation began:",
    TEAM: "The team's rules, added since this conversation began. The user's own outrank them:",
}
# For the headings, and the line on what did not fit.
_RESERVED_BYTES = 300
# More than fit in any opening.
_MOST_READ = 150


class Rules:
    def __init__(self, found: Sequence[tuple[int, Episode]], unread: int = 0) -> None:
        """Each is given with its weight; `unread` more were too light to be worth reading."""
        distinct: dict[tuple[str, str], Episode] = {}
        ranked = sorted(
            found, key=lambda each: (each[1]["audience"] == ME, each[0], each[1]["created_at"]), reverse=True
        )
        for _, rule in ranked:
            distinct.setdefault((rule["text"], rule.get("applies_in", "")), rule)
        self._own, self._teams = (
            [each for each in distinct.values() if each["audience"] == whose] for whose in (ME, TEAM)
        )
        self._unread = unread

    def chosen(self, room: float) -> tuple[list[Recalled], list[Episode], int]:
        """Return the rules that fit, those that were read and do not, and how many in all do not.

        The user's own go first, but leave the team a third of the room.
        """
        room -= _RESERVED_BYTES
        at_least = _fitting(self._teams, room / 3)
        own = fitting([*at_least, *_fitting(self._own, room)], room)[len(at_least) :]
        shown = fitting([*own, *_fitting(self._teams, room)], room)
        ids = {record.mark for record in shown}
        left_out = [rule for rule in (*self._own, *self._teams) if rule["id"] not in ids]
        return shown, left_out, len(left_out) + self._unread

    def in_order(self, room: float) -> tuple[list[Episode], list[Episode]]:
        """Those that an opening holds, as it lists them, and those that do not fit."""
        shown, left_out, _ = self.chosen(room)
        given = [record.memory for record in shown]
        return sorted(given, key=lambda rule: (rule["audience"] == ME, rule["created_at"]), reverse=True), left_out

    def sections(self, room: float, *, skip: Collection[str] = (), are_new: bool = False) -> Sections:
        shown, _, missing = self.chosen(room)
        fresh = [each for each in shown if each.mark not in skip]
        fresh.sort(key=lambda each: each.memory["created_at"], reverse=True)
        for whose, heading in (_HEADINGS_OF_NEWS if are_new else _HEADINGS).items():
            yield Section(heading, [record for record in fresh if record.memory["audience"] == whose])
        if missing and (fresh or not skip):
            yield f"{missing:,} more rule(s) did not fit. Search memory for those on your subject before you act."


def read(
    readers: Sequence[Reader],
    projects: Sequence[str],
    folder: str = "",
    mark: Callable[[Iterable[Episode]], list[Episode]] = list,
) -> Rules:
    """Read the rules for a hook, one project at a time, so that the index gives the order. `mark` notes stale ones."""
    found, unread = [], 0
    for reader, project in ((reader, each) for reader in readers for each in names.one_at_a_time(projects)):
        for whose in (ME, TEAM) if reader.viewer.org else (ME,):
            where, values = reader.readable(Selection(projects=project))
            condition = (f"{where} AND weight > 0 AND audience = '{whose}'", values)
            weighed = reader.heaviest(condition, _MOST_READ)
            found += [(weight, rule) for weight, rule in weighed if bears_on(rule, folder)]
            unread += reader.count_where(condition) - _MOST_READ if len(weighed) == _MOST_READ else 0
    return Rules(list(zip((weight for weight, _ in found), mark(rule for _, rule in found), strict=True)), unread)


def bears_on(rule: Episode, folder: str) -> bool:
    """Whether work from this folder can reach where the rule applies: it is that folder, below it or above it."""
    here, there = (f"{each}/" if each else "" for each in (folder, rule.get("applies_in", "")))
    return here.startswith(there) or there.startswith(here)


def written_since(reader: Reader, projects: Sequence[str], write: int) -> list[Episode]:
    """The rules that were stored or changed after an earlier `latest_write`, newest first."""
    where, values = reader.readable(Selection(projects=projects))
    return reader.where((f"{where} AND weight > 0 AND seq > ?", [*values, write]), _MOST_READ)


def listed(memory: Memory, projects: Sequence[str]) -> Rules:
    found = memory.browse({"projects": projects, "are_rules": True}, 10_000)["results"]
    return weighed([rule for rule in found if rule.get("marked") != WRONG])


def weighed(found: Iterable[Episode]) -> Rules:
    from setup_cli.memory.statements.rule_order import weight

    return Rules([(weight(rule), rule) for rule in found])


def _fitting(rules: list[Episode], room: float) -> list[Recalled]:
    return fitting(recalled(rules, RULE, max_chars=400, with_ids=False), room)
