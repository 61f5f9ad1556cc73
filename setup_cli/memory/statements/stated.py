"""Makes memories of the rules and decisions that are heard in a prompt."""

from __future__ import annotations

from setup_cli.memory import episodes
from setup_cli.memory.model import SUGGESTION
from setup_cli.memory.statements import hearing, scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode


def statements(prompt: str, project: str, *, source: str, session: str, at: str, folder: str = "") -> list[Episode]:
    """`prompt` has to be redacted already. `folder` is where it was given, from the top of the working tree."""
    found: list[Episode] = []
    for kind, text in hearing.in_prompt(prompt):
        from setup_cli.memory.statements import corrections  # Most prompts state nothing.

        if kind == hearing.PREFERENCE and not folder and scope.may_mean_a_file(text):
            kind = SUGGESTION
        statement = episodes.statement(text, project, source=source, kind=kind, origin={"folder": folder})
        if kind == hearing.REVERSAL:  # The same words reverse something else each time.
            statement["id"] = episodes.stable_id(statement["id"], session, at)
        found.append(corrections.placed({**statement, "session": session, "created_at": at}, was_asked_for=False))
    return found
