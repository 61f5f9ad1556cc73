"""What got past an error before: when it comes back, or at the opening if it keeps doing so."""

from __future__ import annotations

from itertools import islice

from setup_cli.memory.frame import Section
from setup_cli.memory.learning import known_fixes
from setup_cli.memory.model import ADVICE, FIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_MOST_AT_ONCE = 2


def for_an_error(situation: Situation, text: str) -> Sections:
    """`text` is a failed call's output, or a prompt. The session notes these as advice, so that they are judged."""
    text = text.replace(f"{root}/", "") if (root := situation.project.root) else text
    found = [fix for reader in situation.readers for fix in known_fixes.for_errors_in(text, reader, situation.names)]
    # Until it is compacted, the agent has its own conversation in view.
    if found := [fix for fix in found if fix["session"] != situation.session_in_view()]:
        yield _section("Met before:", found, _stored(situation), situation, ADVICE)


def often_needed(situation: Situation) -> Sections:
    fixes = _stored(situation)
    yield _section("Errors that keep coming back:", known_fixes.often_needed(fixes), fixes, situation, FIX)


def _stored(situation: Situation) -> list[Episode]:
    return [fix for reader in situation.readers for fix in known_fixes.stored(reader, situation.names)]


def _section(heading: str, chosen: list[Episode], fixes: list[Episode], situation: Situation, reason: str) -> Section:
    told = {*situation.told(), *situation.advised()}
    if reason == FIX and situation.conversation.was_compacted:
        told -= set(situation.conversation.advice)
    fresh = islice(known_fixes.untold(chosen, fixes, told), _MOST_AT_ONCE)
    return Section(heading, [known_fixes.recalled(fix, reason) for fix in fresh])
