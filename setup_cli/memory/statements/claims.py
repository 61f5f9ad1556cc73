"""Reduces a rule or a decision to what it claims, so that two can be compared."""

import re
from functools import lru_cache

from setup_cli.base.records import Record
from setup_cli.memory.statements import languages, switches
from setup_cli.memory.statements.languages.english import English
from setup_cli.memory.statements.languages.language import Language, plain

USE = "use"
_LONGEST = 500
_HERE = (
    r"(?:in|for) this (?:repo|repository|project|codebase|package|folder|directory|module)|here"
    r"|in (?:all|any)(?: of)? my (?:repos|repositories|projects)"
)
_FROM_NOW = r"from now on|going forward|in (?:the )?future|any ?more|next time"
_OPENING = (
    r"(?i)(?:(?:no|nope|wrong|that'?s wrong|that is wrong|correction|decision)[,:] )?"
    r"(?:(?:and|but|also|oh|ok|okay|btw|please|actually|remember|again|just|i (?:said|told you)(?: to)?"
    rf"|{_HERE}|{_FROM_NOW})[,:]? ){{0,4}}"
    r"(?:(?:we|i|you|(?:the )?user)(?:'ve| have|'ll| will)? |let'?s )?"
    r"(?:(?:decided|agreed) (?:to |that we |(?=on |not )))?"
    r"(?:(?:should|must) )?"
    r"(?:(?P<forbids>never|not(?: to)?|no longer|(?:don'?t|do not|doesn'?t|does not)(?: ever)?|avoid|stop) |always "
    r"|only )?"
)
_CLOSING = rf"(?i)(?:,? (?:{_HERE}|{_FROM_NOW}|please|instead|now)){{0,3}}(?:(?<=[\w`)\"'])[.!])?\Z"
_REJECTED = r"(?i)(?:,| and| but) (?:not|never) |,? (?:instead of|rather than) "
_CHOOSING = r"(?i)(?:uses?|using|prefers?|go(?:ing)? with|on|(?:switch(?:ing)?|move|migrate) to) "
_CHANGE = r"(?i)\b(?:instead(?! of)|(?:switch(?:ing)?|move|migrate) to)\b"
_FOR = r"(?:for|as|para|como|pour|comme|f[uü]r|als)"
_PURPOSE = rf"(?i) {_FOR} (?:(?:the|our|an?) )?"
# The purpose that a reversal takes from what it replaces.
BORROWED = rf" \[({_FOR} [^\[\]]{{1,100}})\]\Z"
_FOREIGN_WORD = r"[\u3040-\u9fff]|[^\s,\u3000-\u9fff\uff00-\uffef]+"
_UNSPACED = r"[\u3040-\u9fff]"
_ARTICLES = r"\bl'|\b(?:the|our|el|l[aeo]s?|[ao]s?|der|die|das|den|nuestr[ao]|noss[ao]|notre|unsere?n?) "
_AND = r",| (?:and|y|e|et|und) "
_FOREIGN_REJECTED = (
    r"[,，] ?(?:no|nunca|nao|pas|jamais|nicht|nie|niemals) "
    r"|,? (?:en vez de|en lugar de|em vez de|au lieu de|(?:an)?statt) "
    r"|，?(?:而不是|不要用)"
)


class Claim(Record):
    forbids: bool
    # Every way to say "use" is USE.
    words: list[str]
    # What it names as the worse choice.
    rejected: list[str]
    # It says that it takes the place of something.
    is_a_change: bool = False


class Choice(Record):
    """Of "use Redis for the session cache": "redis", "session cache" and "for the session cache"."""

    name: str
    purpose: str
    purpose_as_said: str


@lru_cache(maxsize=4_096)
def claim_of(text: str) -> Claim:
    if len(text) > _LONGEST:
        return Claim(False, [], [])
    text = _unbracketed(" ".join(text.replace("’", "'").split()))
    switch = switches.switch_in(text)
    if switch and switch.new and (switch.purpose or switch.is_settled):
        purpose = ["for", *_words(_without_articles(switch.purpose))] if switch.purpose else []
        return Claim(False, [USE, *switch.new.split(), *purpose], switch.old.split(), is_a_change=True)
    return _foreign_claim(text) or _english_claim(text)


def choice_in(text: str) -> Choice | None:
    """What a statement chooses, if it only picks one thing by name."""
    claim = claim_of(text)
    if claim.forbids or claim.words[:1] != [USE]:
        return None
    name, *purpose = re.split(_PURPOSE, " ".join(claim.words[1:]).lower(), maxsplit=1)
    if not 1 <= len(name.split()) <= 3 or name.startswith(("a ", "an ")):
        return None
    said = re.search(_PURPOSE, re.split(_REJECTED, _unbracketed(text))[0]) if purpose else None
    as_said = re.sub(_CLOSING, "", said.string[said.start() + 1 :], count=1) if said else ""
    return Choice(name, "".join(purpose), as_said)


def gives_up(switch: switches.Switch, text: str) -> bool:
    """Whether the statement only chooses what the switch leaves, for a purpose that the switch covers."""
    claim = claim_of(text)
    if claim.forbids or claim.words[:1] != [USE]:
        return False
    chosen = plain(" ".join(claim.words[1:])).lower()
    if re.search(_UNSPACED, chosen):  # The name can stand anywhere.
        name, purpose = " ".join(re.sub(_UNSPACED, "", chosen).split()), " ".join(re.findall(_UNSPACED, chosen))
        name = name.removesuffix(" for")
    else:
        name, purpose, *_ = *re.split(_PURPOSE, chosen, maxsplit=1), ""
    is_covered = set(_without_articles(switch.purpose).split()) <= set(_without_articles(purpose).split())
    return name == switch.old and is_covered and not re.search(_AND, purpose)


def _without_articles(purpose: str) -> str:
    return " ".join(re.findall(_FOREIGN_WORD, re.sub(_ARTICLES, "", purpose)))


def _unbracketed(text: str) -> str:
    borrowed = re.search(BORROWED, text)
    return f"{re.sub(_CLOSING, '', text[: borrowed.start()], count=1)} {borrowed[1]}" if borrowed else text


def _english_claim(text: str) -> Claim:
    opening = re.match(_OPENING, text)
    assert opening, "every part of it is optional"
    main, *rejected = re.split(_REJECTED, re.sub(_CLOSING, "", text[opening.end() :], count=1), maxsplit=1)
    main = re.sub(_CLOSING, "", main, count=1)
    if choosing := re.match(_CHOOSING, main):
        main = f"{USE} {main[choosing.end() :]}"
    return Claim(bool(opening["forbids"]), _words(main), _words("".join(rejected)), bool(re.search(_CHANGE, text)))


def _foreign_claim(text: str) -> Claim | None:
    """Take out the words that any rule has, in the language that has most of them. None if that is English."""
    text = plain(text)
    language = max(languages.possible(text), key=lambda each: _markers_in(each, text), default=None)
    if not language or isinstance(language, English) or not _markers_in(language, text):
        return None
    for opening in (language.objection, language.lead, language.lead):
        text = text[said.end() :] if (said := opening.opens(text)) else text
    for marker in (language.lasting, language.everywhere, language.this_project, language.this_folder):
        text = marker.cut_from(text)
    main, *rejected = re.split(_FOREIGN_REJECTED, text.strip(" ,，、.。!！"), maxsplit=1)
    main, negations = language.negation.pattern.subn(" ", main)
    if negations > 1 or (negations and re.search("[,，]", main.strip(" ,，"))):  # It may forbid only a part.
        return Claim(False, [], [])
    main, choices = language.choosing.pattern.subn(" ", main)
    parts = (language.filler.cut_from(each) for each in (main, "".join(rejected)))
    words, worse = (_words(" ".join(re.findall(_FOREIGN_WORD, part))) for part in parts)
    return Claim(bool(negations), [USE] * choices + words, worse)


def _markers_in(language: Language, text: str) -> int:
    markers = (language.signs, language.choosing, language.filler, language.negation, language.lasting)
    return sum(marker.is_in(text) for marker in markers) - 1


def _words(text: str) -> list[str]:
    """Split into words, and lower-case the capitalised ones. `-v` and `-V` stay different."""
    words = (word.strip("`\"'") for word in text.split())
    return [
        word.lower() if word[0].isalpha() and word[1:].islower() else word for word in words if word not in ("", "the")
    ]
