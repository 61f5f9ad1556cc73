"""What has to be known of a language to hear rules in it."""

import re
from functools import cached_property

# One letter for one, so that a place in the plain text is the same place in the user's.
_PLAIN = str.maketrans("áàâãäéèêëíîïóôõöúùûüçñÁÀÂÃÄÉÈÊÍÓÔÕÖÚÜÇ’", "aaaaaeeeeiiioooouuuucnAAAAAEEEIOOOOUUC'")

# The parts of a switch. A name is one word, or has a version or more capitalised words.
_NAME = r"[a-z@][a-z0-9_.+#/@-]{0,40}(?<![.-])(?: (?:v?\d[\d.]{0,8}(?<!\.)|(?-i:[A-Z])[a-z0-9]{1,20})){0,2}"
OLD, NEW = f"(?P<old>{_NAME})", f"(?P<new>{_NAME})"
WHAT, PURPOSE = (rf"(?P<{name}>[^\s,.]+(?: [^\s,.]+){{0,4}}?)" for name in ("what", "purpose"))


def plain(text: str) -> str:
    """Drop the accents, which many people do not type."""
    return text if text.isascii() else text.translate(_PLAIN)


class Marker:
    """A regular expression for plain text, in either case. It is compiled late, since most prompts need few.

    Every match holds one of the words in `needs`, which "|" parts. A text with none of them costs no compiling.
    """

    def __init__(self, *forms: str, needs: str = "") -> None:
        self.source = "|".join(forms) or "(?!)"
        self.needs = plain(needs).split("|") if needs else []

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(plain(self.source), re.IGNORECASE)

    def opens(self, text: str) -> re.Match[str] | None:
        return self.pattern.match(text) if self._may_match(text) else None

    def first_in(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text) if self._may_match(text) else None

    def is_in(self, text: str) -> bool:
        return self.first_in(text) is not None

    def cut_from(self, text: str) -> str:
        return self.pattern.sub(" ", text) if self._may_match(text) else text

    def _may_match(self, text: str) -> bool:
        return not self.needs or any(map(text.casefold().__contains__, self.needs))


class Words(Marker):
    """Any of these whole words, which spaces part. Asking whether a text has one compiles nothing."""

    def __init__(self, words: str) -> None:
        super().__init__(rf"\b(?:{'|'.join(words.split())})\b")
        self._words = frozenset(plain(words).split())

    def is_in(self, text: str) -> bool:
        return not self._words.isdisjoint(re.findall(r"\w+", text.casefold()))


class AnyOf(Marker):
    """A long marker in parts, so that a clause has only those compiled that it can open with."""

    def __init__(self, *parts: Marker) -> None:
        super().__init__(*(part.source for part in parts))
        self.parts = parts

    def opens(self, text: str) -> re.Match[str] | None:
        return next(filter(None, (part.opens(text) for part in self.parts)), None)


class Language:
    """Each language is a subclass. A marker that it leaves out matches nothing."""

    # Anywhere in a text that may be in this language.
    signs = Marker()
    # Anywhere in a sentence that may state something. Most have none, and so cost no other marker its compiling.
    # A new form of any marker that can lead to a rule or a decision needs a cue.
    cues = Marker(".")

    # These open a clause.
    lead = Marker()  # "also", "please": they add nothing.
    objection = Marker()  # "no,"
    condition = Marker()  # "in tests", "if it fails": it belongs to the clause that follows.
    habit = Marker()  # "whenever you": a condition that makes a rule of an order.
    occasion = Marker()  # "before you commit": a condition that may hold for one task only.
    changing = Marker()  # "if you touch": an occasion that comes again.
    wish = Marker()  # "I wish you would"
    reminder = Marker()  # "remember that"
    order = Marker()  # "use", "don't push"
    any_order = Marker()  # "benchmark the": an order by its shape, for a verb that is not listed.
    standing = Marker()  # "never use", "we should always", "I prefer"
    must = Marker()  # "migrations should always", with the group `subject`.
    decided = Marker()  # "we decided to"
    correction = Marker()  # After an objection, what is sure to last: "we use".
    unsure = Marker()  # "use jq instead of grep", "stop adding"
    reversal = Marker()  # "let's go with Postgres instead"
    complaint = Marker()  # "always fails": it only looks like a rule.
    reproach = Marker()  # After "whenever you", it tells what happens: "you skip the slow ones".
    building = Marker()  # "add", "implement": what follows may describe the thing.
    request = Marker()  # "can you fix it": it follows a rule, and is about the job in hand.

    # These count anywhere.
    joint = Marker()  # What parts two clauses, besides punctuation.
    asks_for_a_rule = Marker()  # "make a rule that": the rule follows it.
    lasting = Marker()  # "from now on"
    each_time = Marker()  # "whenever you", before or after the order.
    sweeping = Marker()  # "never", "every": a wish or a reminder with it is meant to last.
    ought = Marker()  # "should", with any subject.
    hedge = Marker()  # "maybe"
    no_rule = Marker()  # "for now", "why", "the README says"
    points = Marker()  # "this function": it means nothing in a later conversation.
    product = Marker()  # What is being built: "the button".
    craft = Marker()  # How it is built: "commit", "tests".
    generic = Marker()  # A subject that stands for all of its kind.
    material = Marker()  # Before a colon, it brings in someone else's text.

    # Where a rule applies.
    everywhere = Marker()
    this_project = Marker()
    this_folder = Marker()

    # For comparing two rules.
    negation = Marker()
    choosing = Marker()  # The forms of "use".
    filler = Marker()  # "always", articles and endings.

    # Whole statements, with OLD and perhaps NEW, WHAT and PURPOSE.
    switched: tuple[Marker, ...] = ()  # "we moved WHAT from OLD to NEW"
    switching: tuple[Marker, ...] = ()  # "use NEW instead of OLD for PURPOSE"

    def without_lead(self, text: str) -> str:
        text = " ".join(text.split()).lstrip(",:，、： ")
        while lead := self.lead.opens(text):
            text = text[lead.end() :]
        return text
