"""Which matches are worth offering unasked. A wrong memory costs more than a missing one."""

from __future__ import annotations

from math import log, sqrt

from setup_cli.memory import phrases, reactions
from setup_cli.memory.model import ADVICE_KINDS, CONVERSATION
from setup_cli.memory.notes import Note
from setup_cli.memory.search.terms import Terms, is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from setup_cli.memory.search.ranking import Candidate, Match, Search, Term
    from setup_cli.memory.types import Episode

# The weight of a word that 2 episodes of 10 hold, or 6 of 10,000.
_RARE = 0.8
_BEYOND_CHANCE = 1.5
_SHARE_OF_BEST = 0.6
# The least closeness of a turn. A short first prompt leaves the most unsaid, and a long one, such as a plan, the least.
_SHORT_FIRST_BAR = 0.14
_LONG_FIRST_BAR = 0.24
_LATER_BAR = 0.21
# For a later prompt that points at something in its own conversation.
_POINTING_BAR = 0.245
_POINTING = """
    this, these, that, those, also, too, same, esto, eso, tambien, isso, isto, tambem, dies, auch, ceci, cela, aussi,
    这, 那, 也, これ, それ, この, その
"""
_SHORT = 60
# A turn's first characters say what it is about, so a word there counts for this much more.
_TITLE = 200
_TITLE_BONUS = 1.5
_SHARE_IN_OUTCOME = 0.3
_MANY = 5
# A word that no memory holds says that the subject is new, or only that the store is small.
_UNKNOWN = 0.5
_MOST_OF_TITLE = 0.7
_MOST_REPEATS = 12
_IDENTIFIER_BONUS = 0.15
# For an objection that the user has had to make before.
_REPEAT_BONUS = 0.5
# Of statements and of turns each, so that neither hides the other.
_MOST_READ = 16


class Bar:
    def __init__(self, search: Search, prompt: str, *, is_first: bool) -> None:
        self._search = search
        self._prompt = prompt
        self._lowered = prompt[:16_000].casefold()
        self._least = _least(prompt, search.size, is_first=is_first)
        self._stress = sum(_stress(term) * (1 if term.holders else _UNKNOWN) for term in search.terms)
        # Only the most telling terms are looked up. The more there were to choose from, the more match by chance.
        self._scale = sqrt(self._stress) * float((search.size + 5) ** 0.25)
        self._numbers = {term.text for term in search.terms if is_number(term.text)}

    def promising(self, rows: Sequence[tuple[Any, ...]], weights: Mapping[int, float]) -> list[Match]:
        """Of these rows of `seq`, kind and size, the matches that may pass once they are read."""
        ordered = sorted(rows, key=lambda row: (weights[row[0]] / _length(row[2]), row[0]), reverse=True)
        turns = {seq: size for seq, kind, size in ordered if kind == CONVERSATION}
        stated = {seq: size for seq, kind, size in ordered if kind not in (CONVERSATION, *ADVICE_KINDS)}
        return [
            match
            for match in self._search.against([*list(stated)[:_MOST_READ], *list(turns)[:_MOST_READ]])
            if (
                self._may_pass(match, turns[match.seq])
                if match.seq in turns
                else _fits_statement(match, stated[match.seq])
            )
        ]

    def passing(self, candidates: Sequence[Candidate]) -> list[Episode]:
        fitting = [each for each in candidates if not self._is_of_another_number(each)]
        stated = [(each.own_score, each) for each in fitting if each.episode["kind"] != CONVERSATION]
        turns = [(self._score(each), each) for each in fitting if each.episode["kind"] == CONVERSATION]
        least = max((score for score, _ in stated), default=0) * _SHARE_OF_BEST
        return [*_best_first(stated, least), *_best_first(turns, self._least)]

    def _score(self, turn: Candidate) -> float:
        text, note = turn.episode["text"].casefold(), Note(turn.episode["text"])
        title = (note.asked or text)[:_TITLE]
        if self._went_another_way(turn.match, note):
            return 0
        numbers, lowered = _numbers_in(title) if self._numbers else (), title.casefold()
        in_title = [term for term in turn.match.terms if term.text in numbers or phrases.root(term.text) in lowered]
        if not any(term.meaning == 1 for term in in_title) and not self._is_beyond_chance(turn.match):
            return 0
        emphasis = [_emphasis(term in in_title, text.count(phrases.root(term.text))) for term in turn.match.terms]
        score = self._closeness(turn.match, turn.size, emphasis)
        # However much else the prompt says, it asks again for what was asked then.
        if score < self._least and (held := sum(term.meaning == 1 and term.is_word for term in in_title)) >= 3:
            score = self._least if held >= _MOST_OF_TITLE * [*Terms(title).words.values()].count(1) else score
        could_pass = score * (1 + _REPEAT_BONUS) >= self._least
        is_repeat = could_pass and reactions.objects(self._prompt) and reactions.objects(title)
        return score * (1 + _REPEAT_BONUS * is_repeat)

    def _may_pass(self, match: Match, size: int) -> bool:
        at_most = self._closeness(match, size, [_emphasis(True, _MOST_REPEATS)] * len(match.terms))
        return at_most >= self._least or sum(term.meaning == 1 for term in match.terms) >= 3

    def _closeness(self, match: Match, size: int, emphasis: Sequence[float]) -> float:
        """Much like a cosine, but a long turn loses less. `emphasis` is the turn's, for each shared term."""
        if not self._has_same_subject(match):
            return 0
        shared = sum(_stress(term) * factor for term, factor in zip(match.terms, emphasis, strict=True))
        shared *= 1 + _IDENTIFIER_BONUS * min(sum(not term.is_word for term in match.terms), 2)
        shared *= 1 + any(is_number(term.text) for term in match.terms)
        return shared / self._scale / _length(size)

    def _has_same_subject(self, match: Match) -> bool:
        """A word or two in common can be chance, unless they are most of the prompt. Everyday words always can."""
        telling = [term for term in match.terms if term.meaning == 1]
        is_most = sum(map(_stress, match.terms)) > self._stress * (0.45 if len(telling) == 2 else 0.55)
        return len(telling) >= 3 or (bool(telling) and is_most) or any(is_number(term.text) for term in telling)

    def _went_another_way(self, match: Match, note: Note) -> bool:
        """Two prompts can be worded alike, as by a template. What came of the earlier one shows what it was about."""
        if any(is_number(term.text) for term in match.terms) or (note.plan and not note.files):
            return False
        stems = [path.rpartition("/")[2].partition(".")[0].casefold() for path in note.files]
        if stems and self._search.size >= _SHORT and not any(stem in self._lowered for stem in stems):
            return True
        outcome = " ".join([note.answer, *note.files, *note.plan]).casefold()
        held = sum(_stress(term) for term in match.terms if phrases.root(term.text) in outcome)
        return len(outcome) > _TITLE and held < _SHARE_IN_OUTCOME * sum(map(_stress, match.terms))

    def _is_beyond_chance(self, match: Match) -> bool:
        """For a turn that was about something else: any long answer has three of a prompt's ordinary words."""
        telling = [term for term in match.terms if term.meaning == 1]
        is_exact = any(is_number(term.text) or not term.is_word for term in match.terms)
        return len(telling) >= _MANY or is_exact or sum(map(_stress, match.terms)) > self._stress * 0.8

    def _is_of_another_number(self, candidate: Candidate) -> bool:
        """Task 12 says nothing about task 14, however alike their words."""
        named = _numbers_in(candidate.episode["text"].partition("\n")[0]) if self._numbers else set()
        if named or any(is_number(term.text) for term in candidate.match.terms):
            return bool(named) and not named & self._numbers
        return bool(self._numbers and _numbers_in(candidate.episode["text"]))


def _least(prompt: str, size: int, *, is_first: bool) -> float:
    if is_first:
        return _SHORT_FIRST_BAR if size < _SHORT else _LONG_FIRST_BAR
    return _POINTING_BAR if phrases.holds(phrases.plain(prompt[:_TITLE]), _POINTING) else _LATER_BAR


def _fits_statement(match: Match, size: int) -> bool:
    words = [term for term in match.terms if term.is_word]
    meaningful = [term for term in words if term.meaning == 1]
    share_of_query = match.share_of_query()
    # Past a few sentences, a prompt's length says nothing against the match.
    similarity = match.weight / sqrt(min(match.query_weight, 12) * max(size, 3))
    # Among thousands of episodes, some hold any two ordinary words. Without a rare one, more has to agree.
    has_rare_word = any(term.weight >= _RARE for term in meaningful)
    if len(meaningful) >= 2:
        is_specific = has_rare_word and match.weight >= _BEYOND_CHANCE
        enough_of_query, similar_enough = (0.5, 0.14) if is_specific else (0.9, 0.22)
        return share_of_query >= enough_of_query or similarity >= similar_enough
    if meaningful:
        is_the_subject = share_of_query > 0.55 and (has_rare_word or similarity >= 0.17)
        return is_the_subject or similarity >= (0.235 if len(words) == 1 else 0.19)
    return len(words) >= 2 and share_of_query >= 0.8 and similarity >= 0.17


def _best_first(scored: list[tuple[float, Candidate]], least: float) -> list[Episode]:
    scored.sort(key=lambda each: (each[0], each[1].episode["created_at"], each[1].seq), reverse=True)
    return [{**candidate.episode, "score": score} for score, candidate in scored if score >= least]


def _numbers_in(text: str) -> set[str]:
    """Those of its beginning, where it says what it is about."""
    return set(filter(is_number, Terms(text[:_TITLE]).words))


def _length(size: int) -> float:
    return float((size + 20) ** 0.35)


def _stress(term: Term) -> float:
    return float(term.weight**1.5) * (1 + log(min(term.repeats, _MOST_REPEATS)))


def _emphasis(is_in_title: bool, repeats: int) -> float:
    return 1 + _TITLE_BONUS * is_in_title + log(min(max(repeats, 1), _MOST_REPEATS)) / 2
