"""Turns text into the terms that are indexed and searched for, the same way for every database.

Hooks run this at each prompt, so it uses string methods: compiling one regular expression over Unicode ranges would
cost more than the search. What English does not need is imported when a text does.
"""

from setup_cli.memory.search import languages

# English words that say little about a prompt's subject. A small store cannot tell which those are.
# They are our own, since general lists hold "index", "name" and "state", and loading one would slow every prompt.
_STOP_WORDS = frozenset(
    """
    a about above after again all also am an and any anything are aren as at be because been before being below between
    both but by can cannot could couldn d did didn do does doesn doing don down during each else even ever every few for
    from further had hadn has hasn have haven having he hello her here hers hey hi him his how i if in into is isn it
    its itself just let ll m may maybe me might more most much must my myself no nor not now of off ok okay on once only
    or other our ours out over own please re really s same shall she should shouldn so some something still such sure t
    than thank thanks that the their theirs them then there these they this those through to too under until up us ve
    very was wasn we were weren what when where whether which while who whom whose why will with without won would
    wouldn yeah yes yet you your yours
    """.split()  # noqa: SIM905
)
_EVERYDAY_WORDS = frozenset(
    """
    add added adding ahead always another answer answered answers app ask asked back bad best better bit broken bug bugs
    call called carry case change changed changes check class clean code come continue correct create created current
    day delete different done easier easy edit end error errors example explain fail failed failing fails file files
    find fine first fix fixed folder function functions get gets getting give go goes going good got great happen help
    figure sort
    helper helpers idea implement instead issue keep know last left like line lines list little long look looks made
    make makes many mean method missing module modules move name need needs never new next null object old one open page
    part point problem project put quick read refactor remember remind remove rename repo rest return returns right run
    running runs say says see seems set short show simple simplify small start stop summarize take tell test tests thing
    things think time today try two type undefined understand update updated use used user uses using value variable
    walk want way well work working works write wrong
    """.split()  # noqa: SIM905
)

EVERYDAY_WEIGHT = 0.3
_LESSER_MEANINGS = dict.fromkeys(_EVERYDAY_WORDS, EVERYDAY_WEIGHT) | dict.fromkeys(_STOP_WORDS, 0)
_MAX_TERM_LENGTH = 64
# No word starts so, since folding turns "º" into "o". To the databases it is a letter.
_NUMBER_MARK = "nº"
# The German "die" is indexed with this after it, or it would answer a question about why workers die.
_GRAMMAR_MARK = "º"
_FIRST_UNSPACED = "\u0e00"

# These hold `flaky-test`, `snake_case` and `main.py` together; other punctuation separates.
_JOINERS_TO_SPACES = str.maketrans("-_.", "   ")
_SEPARATORS_TO_SPACES = {code: " " for code in range(128) if not chr(code).isalnum() and chr(code) not in "-_."}
# Letters with a stroke, and ligatures, which Unicode does not decompose.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


class Terms:
    def __init__(self, text: str) -> None:
        # Each word, with how much it says about the subject: 0 for "the", 1 for "postgres".
        self.words: dict[str, float] = {}
        # Identifiers run together, as `snakecase`, so that the exact one outranks its parts.
        self.compounds: dict[str, None] = {}
        # The numbers that name something, as "14" for "task 014". Each is also among the words: see `is_number`.
        self.numbers: dict[str, None] = {}
        # Indexed, so that a search for a single character, or for `getuser` in `api.getUser`, finds it.
        self._characters: dict[str, None] = {}
        self._camel_cased: dict[str, None] = {}
        # For each language but English, the words of its sentences.
        self._foreign: dict[str, dict[str, None]] = {}
        self._grammar: set[str] = set()

        plain = _without_accents(text)
        spaced = plain if plain.isascii() else self._take_unspaced_scripts(plain)
        for token in dict.fromkeys(spaced.translate(_SEPARATORS_TO_SPACES).split()):
            if token.isalpha() and token.islower() and token.isascii() and len(token) > 1:  # As most are.
                self.words[token[:_MAX_TERM_LENGTH]] = _LESSER_MEANINGS.get(token, 1)
            else:
                self._take_token(token)
        if languages.may_be_foreign(text):
            self._take_languages(text)
        if any(digit in plain for digit in "0123456789"):
            self._take_numbers(plain)

    def indexed(self) -> list[str]:
        terms = [word + _GRAMMAR_MARK if word in self._grammar else word for word in self.words]
        for language, words in self._foreign.items():
            from setup_cli.memory.search import stems

            terms += stems.to_index((word for word in words if self.words.get(word)), language)
        return list({**dict.fromkeys(terms), **self.compounds, **self._characters, **self._camel_cased})

    def size(self) -> int:
        """The number of words that say something."""
        return sum(1 for weight in self.words.values() if weight)

    def _parts(self, token: str) -> list[str]:
        if token.isalpha() and token.islower():
            return [_fold(token)]
        parts: list[str] = []
        for part in token.translate(_JOINERS_TO_SPACES).split():
            humps = _split_camel(part)
            parts += map(_fold, humps)
            if len(humps) > 1:
                self._camel_cased[_fold(part)] = None
        return parts

    def _take_token(self, token: str) -> None:
        parts = self._parts(token)
        for word in parts:
            word = _without_leading_zeros(word) if word[0] == "0" else word
            self.words[word] = _meaning(word)
        if len(parts) > 1:
            self.compounds["".join(parts)[:_MAX_TERM_LENGTH]] = None

    def _take_unspaced_scripts(self, text: str) -> str:
        """Take Chinese, Japanese, Korean and Thai. Returns the other text."""
        if max(text) < _FIRST_UNSPACED:
            return text
        from setup_cli.memory.search import unspaced

        meanings = {unspaced.NOTHING: 0, unspaced.LITTLE: EVERYDAY_WEIGHT, unspaced.MUCH: 1}
        runs, rest = unspaced.split(text)
        self._characters = dict.fromkeys("".join(runs))
        for term, says in unspaced.terms(runs):
            self.words[term] = max(self.words.get(term, 0), meanings[says])
        return rest

    def _take_languages(self, text: str) -> None:
        """A word says nothing if it is a function word everywhere that it stands."""
        sentences = list(languages.sentences(text, _STOP_WORDS, _EVERYDAY_WORDS))
        if not any(its_languages for _, its_languages, _ in sentences):
            return
        from collections import Counter

        from setup_cli.memory.search import function_words

        grammar: set[str] = set()
        subjects: set[str] = set()
        for sentence, its_languages, prose in sentences:
            words = _words(sentence)
            for language in its_languages:
                self._foreign.setdefault(language, {}).update(dict.fromkeys(words))
            its_grammar = function_words.among(map(_fold, prose), its_languages)
            grammar.update(its_grammar)
            # "Os testes usam os.path" has it once as each.
            subjects.update(Counter(words) - Counter(its_grammar))
        self._grammar = (grammar - subjects - _STOP_WORDS) & self.words.keys()
        self.words.update(dict.fromkeys(self._grammar, 0))

    def _take_numbers(self, text: str) -> None:
        from setup_cli.memory.search import numbered

        self.numbers = dict.fromkeys(numbered.names_in(text))
        if not self.numbers:
            return
        # In "task 14" the number is the subject, and task 12 has nothing to do with it.
        for word, meaning in self.words.items():
            if meaning == 1 and numbered.is_naming_word(word.rstrip("0123456789")):
                self.words[word] = EVERYDAY_WEIGHT
        for number in self.numbers:
            self.words[_NUMBER_MARK + number] = 1
            # The bare number is indexed too. A short one is mostly a count elsewhere.
            self.words[number] = EVERYDAY_WEIGHT if len(number) > 2 else 0


def is_number(term: str) -> bool:
    """Whether this term of `Terms.words` stands for a number that names something."""
    return term.startswith(_NUMBER_MARK)


def of_any_quotation(passage: str) -> list[tuple[str, ...]]:
    """Groups of terms. Whatever quotes the passage has a term of each, in any language, case or punctuation."""
    from setup_cli.memory.search import unspaced

    runs, rest = unspaced.split(_without_accents(passage))
    words = [(word, word + _GRAMMAR_MARK) for word in map(_without_leading_zeros, _words(rest.casefold()))]
    return list(dict.fromkeys([*words, *((character,) for character in "".join(runs))]))


def _meaning(word: str) -> float:
    is_slight = len(word) == 1 or (len(word) < 3 and word.isdigit())
    return _LESSER_MEANINGS.get(word, EVERYDAY_WEIGHT if is_slight else 1)


def _without_leading_zeros(word: str) -> str:
    return (word.lstrip("0") or "0") if word.isdigit() else word


def _words(text: str) -> list[str]:
    parts = _without_accents(text).translate(_SEPARATORS_TO_SPACES).translate(_JOINERS_TO_SPACES).split()
    return [_fold(word) for part in parts for word in _split_camel(part)]


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    from setup_cli.memory.search import accents

    return accents.remove(text)


def _fold(word: str) -> str:
    word = word.casefold()
    return (word if word.isascii() else word.translate(_PLAIN_LETTERS))[:_MAX_TERM_LENGTH]


def _split_camel(word: str) -> list[str]:
    if word[1:].islower() or word.isupper() or len(word) > _MAX_TERM_LENGTH:
        return [word]
    cuts = [i for i in range(1, len(word)) if word[i].isupper() and word[i - 1].islower()]
    return [word[start:end] for start, end in zip([0, *cuts], [*cuts, len(word)], strict=True)]
