"""Tells the language of each sentence, because one language's function word is another's subject: "die", "os", "sin".

English needs nothing from here but `may_be_foreign`, and so loads no library.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

# What gives a language away: words that English does not use, words that it uses too, and letters.
_SIGNS = {
    "spanish": (
        "de que el la los las una por como pero cuando donde cual esta este esto estos hace desde sobre porque tiene "
        "puedes siempre nunca antes despues tambien nuestro",
        "en es un se lo le al su mi si y o con del para sin son hay",
        "ñ¿¡áéíóú",
    ),
    "portuguese": (
        "o de que uma nao por como quando onde qual esta este isso essa esse nas aos pelo pela voce foi sao tem sobre "
        "porque sempre nunca antes depois tambem nosso",
        "e os um em na da dos das nos ao se com para sem mais",
        "ãõçáéíóúâêôà",
    ),
    "french": (
        "de que la le les une du dans avec sont qui pas cette ces aux nous vous je il quand pourquoi quel quelle "
        "toujours jamais avant apres faut notre c' d' j' l' n' qu'",
        "en un et est des au ce se ne sur par pour sans son",
        "éèêàçùâîôûœ",
    ),
    "german": (
        "und ist nicht ein eine einen einem einer dem auf fur fuer von vom zu zum zur wir ich wie wird werden sind "
        "bitte bei beim nach aus oder wenn dass warum wo immer nie kein keine welche noch auch",
        "der die das den des mit im es um vor war man hat",
        "äöüß",
    ),
    "italian": (
        "il la le di che una della delle degli nel nella gli sono perche questo questa quando sempre "
        "anche sul sulla alla l' dell'",
        "e un si lo al da del dei con per non prima",
        "àèéìòù",
    ),
    "dutch": (
        "de het een niet voor zijn wordt worden naar bij ik hoe waarom deze altijd nooit moet ook uit geen",
        "en van op met dat die je te om er wat",
        "",
    ),
    "russian": ("", "", "аеиоуыэюя"),
}
ALL = tuple(_SIGNS)
_OWN_WORDS = {language: frozenset(own.split()) for language, (own, _, _) in _SIGNS.items()}
_SHARED_WORDS = {language: frozenset(shared.split()) for language, (_, shared, _) in _SIGNS.items()}
_SIGN_WORDS = frozenset().union(*_OWN_WORDS.values(), *_SHARED_WORDS.values())
_SIGN_LETTERS = frozenset("".join(letters for _, _, letters in _SIGNS.values()))
_GERMAN_ARTICLES = ("der", "die", "das", "den", "des", "im", "mit")
# So many signs are not there by chance, even beside a longer quotation in English.
_BEYOND_DOUBT = 2.25
_PUNCTUATION = ',.;:!?¿¡()«»„“”"*…'
_SENTENCE_ENDS = (". ", "? ", "! ")

# The index files under this term every memory that has stems, and under this term after its name each language's.
HAS_STEMS = "ºº"


def may_be_foreign(text: str) -> bool:
    """A quick look, which most English does not pass."""
    text = text.lower()
    if not (text.isascii() or _SIGN_LETTERS.isdisjoint(text)):
        return True
    return not _SIGN_WORDS.isdisjoint(text.replace("’", "'").replace("'", "' ").split())


def sign_words(language: str) -> str:
    return " ".join(_SIGNS.get(language, ())[:2])


def sentences(
    text: str, english: Collection[str], everyday: Collection[str]
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yield each sentence, its languages other than English, and the words in it that are prose and not code.

    `english` are English function words, and `everyday` other common ones. A sentence with no sign of any language is
    in that of the one before it.
    """
    for end in _SENTENCE_ENDS:
        text = text.replace(end, f"{end}\n")
    languages: list[str] = []
    for sentence in text.split("\n"):
        words = _prose(sentence)
        lowered = {word.lower() for word in words}
        # "No", "a" and "in" prove nothing, but "the" does.
        in_english = sum(1 if len(word) > 2 else 0.4 for word in lowered if word in english)
        looks_english = in_english >= 1 or any(word in everyday for word in lowered)
        signs = _signs(sentence, words, lowered, worth_of_shared=0.25 if looks_english else 0.5)
        most = max(signs.values(), default=0)
        if most >= _BEYOND_DOUBT or (most >= 1 and most > in_english):
            # "Pruebas de pagos" could be in any of four.
            likeliest = [language for language, count in signs.items() if count == most]
            languages = [language for language in likeliest if language in languages] or likeliest
        elif in_english >= 1:
            languages = []
        yield sentence, languages, words


def _prose(sentence: str) -> list[str]:
    """Not `os`, os.path or OS. An apostrophe ends a word, as in l'index."""
    if not sentence.isascii():
        from setup_cli.memory.search import accents

        sentence = accents.remove(sentence.replace("’", "'"))
    words = (word.strip(_PUNCTUATION) for word in sentence.replace("'", "' ").split())
    is_shouted = sentence.isupper()
    return [word for word in words if word[:1].isalpha() and (is_shouted or len(word) == 1 or not word.isupper())]


def _signs(sentence: str, words: list[str], lowered: set[str], *, worth_of_shared: float) -> dict[str, float]:
    letters = set() if sentence.isascii() else _SIGN_LETTERS.intersection(sentence.lower())
    if not letters and _SIGN_WORDS.isdisjoint(lowered):
        return {}
    # A capital makes it a name, as in Los Angeles.
    plain = {words[0].lower(), *words} if words and not sentence.isupper() else lowered
    signs = {
        language: len(plain & _OWN_WORDS[language])
        + len(plain & _SHARED_WORDS[language]) * worth_of_shared
        + (not letters.isdisjoint(its_letters))
        for language, (_, _, its_letters) in _SIGNS.items()
    }
    if signs["russian"]:  # Its script leaves no doubt.
        signs["russian"] = max(*signs.values(), _BEYOND_DOUBT)
    # German writes its nouns with a capital: "die Datenbank".
    if any(word.lower() in _GERMAN_ARTICLES and words[at + 1].istitle() for at, word in enumerate(words[:-1])):
        signs["german"] += 0.75
    return signs
