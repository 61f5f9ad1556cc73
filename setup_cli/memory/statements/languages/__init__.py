"""The words by which people state rules, in a module for each language."""

from setup_cli.memory.statements.languages.chinese import Chinese
from setup_cli.memory.statements.languages.english import English
from setup_cli.memory.statements.languages.french import French
from setup_cli.memory.statements.languages.german import German
from setup_cli.memory.statements.languages.japanese import Japanese
from setup_cli.memory.statements.languages.language import Language
from setup_cli.memory.statements.languages.portuguese import Portuguese
from setup_cli.memory.statements.languages.spanish import Spanish

ALL = (English(), Chinese(), Japanese(), Spanish(), Portuguese(), German(), French())
# The signs of the others are slow to compile.
_IN_LATIN_LETTERS = tuple(language for language in ALL if not isinstance(language, Chinese | Japanese))
_FIRST_KANA = "\u3040"


def possible(text: str) -> list[Language]:
    """The languages that a plain text may be in."""
    is_latin = text.isascii() or max(text) < _FIRST_KANA
    return [language for language in (_IN_LATIN_LETTERS if is_latin else ALL) if language.signs.is_in(text)]
