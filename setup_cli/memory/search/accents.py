"""Takes the accents off text, since people often leave them out. Text in ASCII does not need this module."""

import unicodedata


def remove(text: str) -> str:
    """Also turns punctuation and symbols beyond ASCII into spaces."""
    plain = {ord(character): _plain(character) for character in set(text) if not character.isascii()}
    return unicodedata.normalize("NFC", text.translate(plain))


def _plain(character: str) -> str:
    if unicodedata.category(character) in ("So", "Sc"):  # Or ™ would be two more letters of the word before it.
        return "#" if character == "№" else " "
    return "".join(
        part if part.isascii() or unicodedata.category(part)[0] in "LMN" else " "
        for part in unicodedata.normalize("NFKD", character)
        if not ("\u0300" <= part <= "\u036f" or "\ufe00" <= part <= "\ufe0f")
    )
