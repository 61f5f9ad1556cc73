"""Tells whether a sentence states a rule or a decision, and how surely. The words to look for are in `languages`."""

import re
from collections.abc import Iterator

from setup_cli.base.records import Record
from setup_cli.memory.model import CORRECTION, SUGGESTION
from setup_cli.memory.statements import languages, prose
from setup_cli.memory.statements.languages.language import Language, plain

PREFERENCE, DECISION = "preference", "decision"
# Another choice than one just made. It is never stored as such: see `reversals`.
REVERSAL = "reversal"

# More than a rule's line in an opening can hold.
_LONGEST = 400
_MOST_CLAUSES = 12
# A long prompt with more is a pasted list of someone's rules.
_MOST_IN_A_LONG_PROMPT, _LONG_PROMPT = 8, 1_500
_PAUSE = r"[,;:] +|[，、；：] *| [-–—]+ |—"
_INCOMPLETE = r"\[REDACTED\]|\[…\]|[:：]$"


# A kind, and the words that state it.
Heard = tuple[str, str]


class _Setting(Record):
    """What the rest of the prompt says of a sentence."""

    # It is in a list under "From now on:".
    is_lasting: bool = False
    # It follows a request to build something, which it may describe.
    is_building: bool = False
    may_be_pasted: bool = False
    # The prompt sets no task that it could be meant for.
    is_alone: bool = False


def in_prompt(prompt: str) -> list[Heard]:
    found, is_building = [], False
    # The sentences that stated nothing, until one comes for which it matters whether they ask to build.
    earlier: list[str] = []
    for sentence in prose.sentences(prompt):
        heading, heard = plain(sentence.heading), None
        is_lasting = bool(heading) and any(each.lasting.is_in(heading) for each in languages.possible(heading))
        if is_lasting or _has_a_cue(sentence.text):
            is_building, earlier = is_building or any(map(_asks_to_build, earlier)), []
            is_alone = sentence.text == prompt.strip()
            setting = _Setting(is_lasting, is_building or _asks_to_build(heading), sentence.may_be_pasted, is_alone)
            heard = _in_sentence(sentence.text, setting)
        if heard:
            found.append(heard)
        else:
            earlier.append(plain(sentence.text[:_LONGEST]))
    is_pasted = len(prompt) > _LONG_PROMPT and len(found) > _MOST_IN_A_LONG_PROMPT
    return [] if is_pasted else list(dict.fromkeys(found))


def kind_of(statement: str) -> str | None:
    """The kind of a statement that someone asked to keep, if its wording leaves no doubt."""
    heard = _in_sentence(statement, _Setting()) if _has_a_cue(statement) else None
    return heard[0] if heard and heard[0] in (PREFERENCE, DECISION) else None


def _has_a_cue(sentence: str) -> bool:
    return len(sentence) <= _LONGEST and any(_with_a_cue(plain(prose.masked(sentence))))


def _with_a_cue(text: str) -> Iterator[Language]:
    text = " ".join(text.split())
    return (language for language in languages.possible(text) if language.cues.is_in(text))


def _asks_to_build(text: str) -> bool:
    return any(each.building.opens(each.without_lead(text)) for each in languages.possible(text))


def _in_sentence(sentence: str, setting: _Setting) -> Heard | None:
    if len(sentence) > _LONGEST:
        return None
    text = plain(prose.masked(sentence))
    found = [
        (kind, words)
        for language in (languages.possible(text) if setting.is_lasting else _with_a_cue(text))
        for kind, start, end in _readings(language, text, setting)
        if not re.search(_INCOMPLETE, words := sentence[start:end].strip(" ,;，、"))
    ]
    return min(found, key=lambda heard: heard[0] in (SUGGESTION, REVERSAL), default=None)


def _readings(language: Language, text: str, setting: _Setting) -> Iterator[tuple[str, int, int]]:
    """Yield a kind, with the start and end of its words, for each clause that may begin a statement."""
    pauses = (*re.finditer(_PAUSE, text), *language.joint.pattern.finditer(text))
    starts = sorted({0, *(pause.end() for pause in pauses)})[:_MOST_CLAUSES]
    first = 0
    for start, following in zip(starts, [*starts[1:], len(text)], strict=True):
        end = next((later for later in starts if later > start and language.request.opens(text[later:])), len(text))
        is_building = setting.is_building or _asks_to_build(text[:first])
        here = _Setting(setting.is_lasting, is_building, setting.may_be_pasted, setting.is_alone and not first)
        kind = _kind(language, text[first:start], text[start:end], here)
        if kind and _is_meant(language, text[:end], first):
            is_hedged = language.hedge.is_in(text[:end])
            if not is_hedged or kind == PREFERENCE:
                yield SUGGESTION if is_hedged else kind, first, end
        if not _belongs_to_the_next(language, text[start:following]):
            first = following
    if (asked := language.asks_for_a_rule.first_in(text)) and not setting.may_be_pasted:
        end = len(text.rstrip("?？"))
        if _stands_alone(language, text[asked.end() : end]) and not language.no_rule.is_in(text):
            yield PREFERENCE, asked.end(), end


def _belongs_to_the_next(language: Language, clause: str) -> bool:
    rest = language.without_lead(language.lasting.cut_from(clause))
    opens = language.condition.opens(rest) or language.occasion.opens(rest) or language.objection.opens(clause)
    return bool(opens) or not rest.strip(" ,:，、：")


def _is_meant(language: Language, text: str, first: int) -> bool:
    """Whether the words from `first` on are no question, are not for now only, and make sense later."""
    words = text[first:]
    is_a_question = words.rstrip().endswith(("?", "？")) and not language.request.opens(language.without_lead(words))
    return not (is_a_question or language.no_rule.is_in(text)) and _stands_alone(language, words)


def _stands_alone(language: Language, words: str) -> bool:
    for place in (language.this_project, language.this_folder):
        words = place.cut_from(words)
    return len(words.encode()) > 8 and not language.points.is_in(words.strip())


def _kind(language: Language, before: str, clause: str, setting: _Setting) -> str | None:
    """`before` has the conditions and the like that lead up to the clause."""
    whole = before + clause
    # "Update the license in all my repos" is a job, and "use uv in all my repos" is not.
    is_general = language.everywhere.is_in(whole) and (language.choosing.is_in(whole) or language.negation.is_in(whole))
    is_lasting = setting.is_lasting or is_general or language.lasting.is_in(whole)
    if setting.may_be_pasted and not is_lasting:
        return None
    said = language.without_lead(language.lasting.cut_from(clause))
    if place := language.this_folder.opens(said) or language.everywhere.opens(said):
        said = said[place.end() :].lstrip()
    if language.complaint.opens(said) or (language.habit.opens(before) and language.reproach.opens(said)):
        return None
    objects = bool(language.objection.opens(before))
    if objects and language.correction.opens(said):
        return CORRECTION
    if language.decided.opens(said):
        return DECISION
    if kind := _of_a_rule(language, before, said, is_lasting=is_lasting):
        # After "build a bot", the "you" of "whenever you get a message" may be the bot.
        words = said if setting.is_building and language.habit.opens(before) else whole
        return _unless_of_the_product(language, kind, words, is_building=setting.is_building and not is_lasting)
    from setup_cli.memory.statements import contradictions, switches  # Most prompts never get here.

    if (switch := switches.switch_in(whole)) and (switch.is_settled or not language.unsure.opens(said)):
        # "We moved the helper from utils to lib" is kept only if it undoes something.
        is_of_tools = switch.is_settled and contradictions.are_alternatives(switch.old, switch.new, if_unknown=False)
        return DECISION if is_of_tools else REVERSAL
    if not language.product.is_in(whole) and (kind := _of_an_occasion_or_a_wish(language, before, clause, setting)):
        return kind
    if language.reversal.opens(said):
        return REVERSAL
    # "No, run the tests" only says what comes next.
    is_of_a_way = language.choosing.is_in(said) or (language.negation.is_in(said) and language.craft.is_in(said))
    is_unsure = language.unsure.opens(said) or (objects and is_of_a_way and language.order.opens(said))
    return SUGGESTION if is_unsure and not language.product.is_in(whole) else None


def _of_a_rule(language: Language, before: str, said: str, *, is_lasting: bool) -> str | None:
    condition = language.without_lead(before)
    is_habit = language.habit.opens(condition) and language.craft.is_in(before + said)
    if language.standing.opens(said) or ((is_lasting or is_habit) and language.order.opens(said)):
        if language.product.is_in(condition):
            return None
        # "If the token has expired, always renew it" may be what the program does.
        is_of_a_case = language.condition.opens(condition) and not (is_lasting or language.habit.opens(condition))
        return SUGGESTION if is_of_a_case and not language.craft.is_in(before + said) else PREFERENCE
    if must := language.must.opens(said):
        if language.product.is_in(said):
            return None
        is_sure = is_lasting or language.generic.is_in(must["subject"]) or language.craft.is_in(said)
        return PREFERENCE if is_sure else SUGGESTION
    if is_lasting and (language.ought.is_in(said) or language.negation.opens(said)):
        return PREFERENCE if language.craft.is_in(said) else SUGGESTION
    return None


def _of_an_occasion_or_a_wish(language: Language, before: str, clause: str, setting: _Setting) -> str | None:
    said = language.without_lead(language.lasting.cut_from(clause))
    whole = f"{language.without_lead(before)} {said}".strip()
    is_reminder = language.reminder.is_in(before + clause)
    if language.wish.opens(whole) or is_reminder:
        return PREFERENCE if language.sweeping.is_in(said) and not setting.is_building else SUGGESTION
    is_lasting, is_of_craft = language.lasting.is_in(before + clause), language.craft.is_in(said)
    if not (language.order.opens(said) or language.any_order.opens(said)):
        is_a_statement = said and (before or is_of_craft) and not language.condition.opens(said)
        return SUGGESTION if is_lasting and is_a_statement else None
    if is_lasting or language.each_time.is_in(whole):
        return SUGGESTION if setting.is_building and not (is_lasting or is_of_craft) else PREFERENCE
    if not language.occasion.is_in(whole):
        return None
    is_upkeep = setting.is_alone and language.changing.opens(whole) and is_of_craft
    return PREFERENCE if is_upkeep else SUGGESTION


def _unless_of_the_product(language: Language, kind: str, words: str, *, is_building: bool) -> str | None:
    """Doubt what says what to build, and not how to work: "always close the dialog"."""
    if language.craft.is_in(words):
        return kind
    return None if language.product.is_in(words) else SUGGESTION if is_building else kind
