"""Finds set phrases in a prompt, in any language. Hooks use it, so it compiles no regular expression.

A list of phrases is one string, with commas between them. They are written in lower case, with no accents or
apostrophes. `^` stands for the start of the text and `$` for its end.
"""

_PUNCTUATION = {code: " " for code in range(128) if not chr(code).isalnum()} | {ord("'"): None}


def plain(text: str) -> str:
    """Spell a text as phrases are, for `holds` and `without`."""
    text = text.casefold()
    if not text.isascii():
        import unicodedata

        letters = (each for each in unicodedata.normalize("NFKD", text) if not "\u0300" <= each <= "\u036f")
        composed = unicodedata.normalize("NFC", "".join(letters)).replace("’", "")
        text = "".join(each if each.isascii() or each.isalnum() else " " for each in composed)
    return f" ^ {' '.join(text.translate(_PUNCTUATION).split())} $ "


def holds(text: str, phrases: str) -> bool:
    """`text` is from `plain`."""
    return any(phrase in text for phrase in _spellings(phrases))


def without(text: str, phrases: str) -> str:
    """`text` is from `plain`."""
    for phrase in _spellings(phrases):
        text = text.replace(phrase, " ")
    return text


def root(word: str) -> str:
    """Roughly, the word without its ending. It is for reading a few texts; the index has real stems."""
    return word[: max(4, len(word) - 3)]


_known: dict[str, list[str]] = {}


def _spellings(phrases: str) -> list[str]:
    """Chinese and Japanese have no spaces. Any other phrase has to be whole words."""
    if phrases not in _known:
        each = filter(None, map(str.strip, phrases.split(",")))
        _known[phrases] = [f" {phrase} " if phrase.isascii() else phrase for phrase in each]
    return _known[phrases]
