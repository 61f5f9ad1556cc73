"""The function words of languages other than English, from the stop-words package."""

from collections.abc import Iterable
from functools import cache

from stop_words import get_stop_words  # type: ignore[import-untyped]

from setup_cli.memory.search import accents
from setup_cli.memory.search.languages import sign_words

# Its lists were made for news and prose. To a programmer, these of their words are subjects.
_SUBJECTS = {
    "spanish": "cuenta estado estados fin fuerza largo modo momento pro sentido tiempo total trabajo valor via",
    "portuguese": "caminho corrente desligado direita estado fim horas iniciar inicio ligado nome tempo tipo trabalho "
    "valor verdadeiro",
    "french": "amp debut droite essai etat force haut mot nom passe personne personnes piece point sommes sub sujet "
    "valeur voie",
    "german": "weg",
    "italian": "comprare doppio fine lavoro nome persone stati stato",
    "russian": "время времени год года году день занят занята занято заняты имя начала процентов",
    "korean": "결과 시각 시간 이상",
}
# Function words that its lists lack.
_MISSING = {
    "spanish": "cuanta cuantas cuantos debemos debo favor gracias hola",
    "portuguese": "ainda algum alguma algumas devemos faco favor nenhum nenhuma nessa nesse nesta neste obrigado "
    "podemos posso quais toda todas todo vai vamos",
    "french": "afin aucune deja lorsque merci peux pouvez quoi rien toute",
    "german": "danke darf denen gibt mal schon sollten wurde wurden",
}


def among(words: Iterable[str], languages: list[str]) -> list[str]:
    """Those that are function words in any of the languages, alone or joined, as in est-ce."""
    lists = [of(language) for language in languages]
    joined = (word.rstrip("'").split("-") for word in words)
    return [part for parts in joined if any(each.issuperset(parts) for each in lists) for part in parts]


@cache
def of(language: str) -> frozenset[str]:
    """In lower case and without accents, as terms are."""
    single_words = (word for word in get_stop_words(language) if " " not in word)
    listed = " ".join([*single_words, sign_words(language), _MISSING.get(language, "")])
    if language == "german":  # As they are typed where the keyboard has no umlauts.
        listed += " " + listed.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
    words = accents.remove(listed).casefold().replace("'", " ").split()
    return frozenset(words).difference(_SUBJECTS.get(language, "").split())
