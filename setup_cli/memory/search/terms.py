"""Turns text into the terms that are indexed and searched for, the same way for every database.

The database only stems them. Hooks run this at each prompt, so it uses string methods: compiling
one regular expression over Unicode ranges would cost more than the search.
"""

from setup_cli.memory.search import numbered

# English words that say little about a prompt's subject. A small store cannot tell which those are.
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
_MAX_TERM_LENGTH = 64
# No word starts so, since folding turns "º" into "o". To the databases it is a letter.
_NUMBER_MARK = "nº"
_CHINESE_PARTICLES = "的了吗呢吧么是我你们这那请"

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
        # Indexed so that a search for a single character finds it.
        self._characters: dict[str, None] = {}
        text = text if text.isascii() else _without_accents(text)
        # The numbers that name something, as "14" for "task 014". Each is also among the words: see `is_number`.
        self.numbers = dict.fromkeys(numbered.names_in(text))
        if not text.isascii():
            text = self._take_unspaced_scripts(text)
        for token in dict.fromkeys(text.translate(_SEPARATORS_TO_SPACES).split()):
            self._take_token(token)
        if self.numbers:
            self._take_numbers()

    def indexed(self) -> list[str]:
        return list({**self.words, **self.compounds, **self._characters})

    def size(self) -> int:
        """The number of words that say something."""
        return sum(1 for weight in self.words.values() if weight)

    def _take_numbers(self) -> None:
        # In "task 14" the number is the subject, and task 12 has nothing to do with it.
        for word, meaning in self.words.items():
            if meaning == 1 and numbered.is_naming_word(word.rstrip("0123456789")):
                self.words[word] = EVERYDAY_WEIGHT
        for number in self.numbers:
            self.words[_NUMBER_MARK + number] = 1
            # The bare number is indexed too. A short one is mostly a count elsewhere.
            self.words[number] = EVERYDAY_WEIGHT if len(number) > 2 else 0

    def _take_token(self, token: str) -> None:
        parts = [_fold(word) for part in token.translate(_JOINERS_TO_SPACES).split() for word in _split_camel(part)]
        for word in parts:
            word = numbered.plain(word) if word.isdigit() else word
            is_everyday = word in _EVERYDAY_WORDS or len(word) == 1 or (word.isdigit() and len(word) < 3)
            self.words[word] = 0 if word in _STOP_WORDS else EVERYDAY_WEIGHT if is_everyday else 1
        if len(parts) > 1:
            self.compounds["".join(parts)[:_MAX_TERM_LENGTH]] = None

    def _take_unspaced_scripts(self, text: str) -> str:
        """Chinese, Japanese, Korean and Thai become overlapping pairs of characters. Returns the other text."""
        rest, run = [], ""
        for character in text + " ":
            if _is_unspaced(character):
                run += character
                continue
            if run:
                self._take_run(run)
                rest.append(" ")
                run = ""
            rest.append(character)
        return "".join(rest)

    def _take_run(self, run: str) -> None:
        self._characters.update(dict.fromkeys(run))
        for start in range(max(len(run) - 1, 1)):
            pair = run[start : start + 2]
            # Hiragana mostly spells particles and endings.
            is_grammar = any("ぁ" <= character <= "ゟ" or character in _CHINESE_PARTICLES for character in pair)
            self.words[pair] = EVERYDAY_WEIGHT if is_grammar else 1


def is_number(term: str) -> bool:
    """Whether this term of `Terms.words` stands for a number that names something."""
    return term.startswith(_NUMBER_MARK)


def _is_unspaced(character: str) -> bool:
    return (
        "\u3040" <= character <= "\u9fff"
        or "\uac00" <= character <= "\ud7af"
        or "\u0e00" <= character <= "\u0e7f"
        or "\U00020000" <= character <= "\U0003ffff"
    )


def _without_accents(text: str) -> str:
    """Also turns punctuation and symbols beyond ASCII into spaces."""
    import unicodedata

    kept = (
        character if character.isascii() or unicodedata.category(character)[0] in "LMN" else " "
        for character in unicodedata.normalize("NFKD", text)
        if not ("\u0300" <= character <= "\u036f" or "\ufe00" <= character <= "\ufe0f")
    )
    return unicodedata.normalize("NFC", "".join(kept))


def _fold(word: str) -> str:
    word = word[:_MAX_TERM_LENGTH].casefold()
    return word if word.isascii() else word.translate(_PLAIN_LETTERS)


def _split_camel(word: str) -> list[str]:
    if word[1:].islower() or word.isupper() or len(word) > _MAX_TERM_LENGTH:
        return [word]
    cuts = [i for i in range(1, len(word)) if word[i].isupper() and word[i - 1].islower()]
    return [word[start:end] for start, end in zip([0, *cuts], [*cuts, len(word)], strict=True)]
