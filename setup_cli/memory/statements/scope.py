"""How far a statement's own words say that it reaches."""

import re

from setup_cli.memory.statements import languages, prose
from setup_cli.memory.statements.languages.language import plain

_MODULE = r"(?i)modul|模[块組]|モジュール"
# The words of a longer text may be about anything.
_LONGEST = 500


def is_everywhere(text: str) -> bool:
    """Such as "in any of my repos". Words for both, as in "here, not in all my repos", mean here."""
    text = _own_words(text)
    for language in languages.possible(text):
        if said := language.everywhere.first_in(text):
            is_denied = re.search(r"\b(?:not|no|nao|pas|nicht) $", text[: said.start()], re.IGNORECASE)
            return not (is_denied or is_this_project(language.everywhere.cut_from(text)) or is_this_folder(text))
    return False


def is_this_project(text: str) -> bool:
    text = _own_words(text)
    return any(language.this_project.is_in(text) for language in languages.possible(text))


def is_this_folder(text: str) -> bool:
    return bool(_folder_words(text))


def may_mean_a_file(text: str) -> bool:
    """Whether it says "this module", which is a folder only if the user stands in one."""
    return bool(re.search(_MODULE, _folder_words(text)))


def _folder_words(text: str) -> str:
    text = _own_words(text)
    found = (language.this_folder.first_in(text) for language in languages.possible(text))
    return next((said[0] for said in found if said), "")


def _own_words(text: str) -> str:
    return plain(prose.masked(text)) if len(text) <= _LONGEST else ""
