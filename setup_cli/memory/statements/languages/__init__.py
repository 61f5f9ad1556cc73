"""The words by which people state rules, in a module for each language."""

from setup_cli.memory.statements.languages.chinese import Chinese
from setup_cli.memory.statements.languages.english import English
from setup_cli.memory.statements.languages.french import French
from setup_cli.memory.statements.languages.german import German
from setup_cli.memory.statements.languages.japanese import Japanese
from setup_cli.memory.statements.languages.language import Language
from setup_cli.memory.statements.languages.portuguese import Portuguese
from setup_cli.memory.statements.languages.spanish import Spanish

_LANGUAGES = (English(), Chinese(), Japanese(), Spanish(), Portuguese(), German(), French())


def possible(text: str) -> list[Language]:
    """The languages that a plain text may be in."""
    return [language for language in _LANGUAGES if language.signs.is_in(text)]
