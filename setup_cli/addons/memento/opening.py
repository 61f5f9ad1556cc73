"""What a conversation is told of its project's vault. A project without one imports nothing more."""

from __future__ import annotations

from setup_cli.addons.memento import approval

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.frame import Frame
    from setup_cli.memory.reading import Reader
    from setup_cli.state.situation import Situation


def add(frame: Frame, readers: list[Reader], situation: Situation) -> list[str]:
    """Returns the ids of the memories that it has told."""
    vault = approval.vault_of(situation.folders, situation.project)
    if vault is None:
        return []
    if not vault.may_be_read:
        frame.add(
            "This project names a vault outside itself. It is not read until the user runs `memstore vault approve`."
        )
        return []
    from setup_cli.addons.memento import context

    return context.add(frame, vault, situation, readers)
