"""Gives a plan whole. What does not fit in one reply follows in the next ones."""

from __future__ import annotations

from setup_cli.memory import excerpts
from setup_cli.memory.frame import Recalled, Section, entry, inert, size
from setup_cli.memory.notes import PLAN_LINE, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

PLAN = "plan"
_LONGEST_LINE = 600
_MORE = "The plan goes on. The rest follows your next tool call; get_episode with its id gives it all."


def whole(situation: Situation, turn: Episode) -> Sections:
    if f"plan {turn['id']}" not in situation.told():
        yield from _from_line(situation, turn, 0)


def rest(situation: Situation) -> Sections:
    (turn_id, line), situation.conversation.plan_rest = situation.conversation.plan_rest, []
    if turn := situation.get(turn_id):
        yield from _from_line(situation, turn, int(line))


def _from_line(situation: Situation, turn: Episode, start: int) -> Sections:
    note, heading = Note(turn["text"]), "The plan, continued:" if start else "The plan that this seems to take up:"
    lines = [
        PLAN_LINE + " " * min(len(line) - len(line.lstrip()), 12) + inert(line[at : at + _LONGEST_LINE])
        for line in note.plan
        for at in range(0, len(line), _LONGEST_LINE)
    ][start:]
    shown = [entry({**situation.placed(turn), "text": f"Asked: {excerpts.start(note.asked, 300)}"}, 400)]
    room = situation.frame.room - size(heading) - size(shown[0]) - size(_MORE)
    for line in lines:
        if (room := room - size(line)) < 0:
            break
        shown.append(line)
    given = len(shown) - 1
    yield Section(heading, [Recalled(turn, PLAN, "\n".join(shown), mark=f"plan {turn['id']}")])
    if given < len(lines):
        yield _MORE
        # If a reply with nothing else in it has no room for a line, no later one will.
        situation.conversation.plan_rest = [turn["id"], str(start + given)] if given or not start else []
