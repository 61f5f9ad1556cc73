"""Snowball stems for languages other than English, whose stems the databases make themselves.

A memory is indexed under its words, and under their stems in its own language. A word of a query is looked up with
its stem in every language. So a query, which is often too short to tell, needs no language.
"""

from __future__ import annotations

import snowballstemmer  # type: ignore[import-untyped]

from setup_cli.memory.search.languages import HAS_STEMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_SHORTEST = 3
# Terms have no accents, and the stemmers know some endings only with theirs. The first that fits is put back.
_ENDINGS = {
    "spanish": {"ia": "ía", "ias": "ías", "ian": "ían", "iamos": "íamos", "abamos": "ábamos", "ara": "ará", "io": "ió"},
    "portuguese": {"cao": "ção", "coes": "ção", "ao": "ão", "oes": "ão", "avel": "ável", "aveis": "ável"}
    | {"ivel": "ível", "iveis": "ível", "encia": "ência", "encias": "ência"},
    "french": {"ee": "ée", "ees": "ées", "ite": "ité", "ites": "ités", "iere": "ière", "ieres": "ières"},
    "italian": {"ita": "ità"},
    "russian": {"ыи": "ый", "ои": "ой", "еи": "ей", "аи": "ай", "уи": "уй", "аите": "айте", "уите": "уйте"},
}
# A stem ends in y or in i, depending on the ending that it lost: déployés, déployée.
_PLAIN = str.maketrans("áàãçéèêíóйy", "aaaceeeioиi")


def to_index(words: Iterable[str], language: str) -> list[str]:
    return [HAS_STEMS, language + HAS_STEMS, *_stems(words, language)]


def to_look_up(word: str, languages: Iterable[str]) -> list[str]:
    return [stem for language in languages for stem in _stems([word], language)]


def _stems(words: Iterable[str], language: str) -> list[str]:
    fitting = [_with_accents(word, language) for word in words if _could_be_in(language, word)]
    if not fitting:
        return []
    # A stemmer has state, so threads cannot share one.
    stems = snowballstemmer.stemmer(language).stemWords(fitting)
    # The last mark keeps the databases from taking an English ending off.
    return [f"{language[:2]}º{stem.translate(_PLAIN)}º" for stem in stems]


def _could_be_in(language: str, word: str) -> bool:
    is_its_script = "а" <= word[:1] <= "я" if language == "russian" else word.isascii()
    return is_its_script and len(word) >= _SHORTEST and word.isalpha()


def _with_accents(word: str, language: str) -> str:
    for plain, accented in _ENDINGS.get(language, {}).items():
        if word.endswith(plain):
            return word.removesuffix(plain) + accented
    return word
