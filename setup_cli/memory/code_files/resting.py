"""Which of the files that a memory names it rests on: not an example, nor one that it says is removed."""

from __future__ import annotations

import re

from setup_cli.memory import notes
from setup_cli.memory.code_files import mentions
from setup_cli.memory.model import CONVERSATION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode

_CLAUSE_END = r"(?<!e\.g)(?<!\bz)(?<!z\. B)(?<!z\.B)(?<!\bej)(?<!\bex)[.!?;:] |[\n。；]"
_EXAMPLE = (
    r"(?i)\b(?:e\.g\b|for (?:example|instance)|such as|(?<!d )like\b|z\. ?B\b|zum Beispiel|por e[jx]emplo|par exemple"
    r"|p\. ?e[jx]\b)|例如|比如|例えば"
)
_REMOVED = (
    r"(?:\b(?:remov(?:ed?|id[oa]s?|emos)|deleted?|drop(?:ped)?|renamed?|moved|replaced?|retired|got rid|gone|no longer"
    r"|no more|used to|elimin\w+|borr\w+|apagad[oa]s?|renom\w+|supprim\w+|gelöscht|entfernt|umbenannt)\b"
    r"|删除|删掉|移除|重命名|削除|廃止)"
)
# With a preposition between, as in "removed by cleanup.sh", it is something else that went.
_REMOVED_BEFORE = (
    rf"(?i){_REMOVED}(?: (?!(?:by|in|from|with|to|through|via|por|en|de|do|par|dans|von|aus) )\S+){{0,4}}\s?\S?\Z"
)
_REMOVED_AFTER = rf"(?i)\S?(?: (?!(?:by|and|to) )\S+){{0,4}}? ?[^\x00-\x7f]{{0,4}}{_REMOVED}"
_NEARBY = 80


def files_of(episode: Episode) -> list[str]:
    """A turn rests on the files that it changed."""
    if episode["kind"] == CONVERSATION:
        return [path.replace("\\", "/") for path in notes.changed_files(episode["text"])]
    return mentions.named_in(episode["text"])


def is_only_in_passing(mention: str, text: str) -> bool:
    """Whether the text gives it as an example wherever it has it, or says anywhere that it has gone."""
    first, *rest = text.replace("\\", "/").split(mention.rstrip("/"))
    sides = [
        (re.split(_CLAUSE_END, before[-_NEARBY:])[-1].removesuffix("./"), re.split(_CLAUSE_END, after[:_NEARBY])[0])
        for before, after in zip([first, *rest], rest, strict=False)
    ]
    is_example = bool(sides) and all(re.search(_EXAMPLE, before) for before, _ in sides)
    return is_example or any(
        re.search(_REMOVED_BEFORE, before) or re.match(_REMOVED_AFTER, after) for before, after in sides
    )
