"""Tells whether a prompt takes up earlier work or a plan, and what it says about which."""

from setup_cli.memory import phrases
from setup_cli.memory.intents import CARRYING_OUT, CONTINUING, PLANS, Intent

# Of a long prompt, so much is read at each end.
_READ = 600
_CLAUSE_ENDS = (". ", ", ", "; ", "! ", "? ", " and ", " - ", "。", "，", "、")
# The prompt brings the plan itself, or asks for a new one.
_OTHER_PLANS = """
    following plan, plan below, attached, a plan, an implementation plan, ^ plan, plan how, plan out, plan mode,
    to plan, query plan, pricing plan, un plan, um plano, einen plan, 制定, 以下, 规划, 重新计划
"""
_FILLERS = """
    ok, okay, yes, yeah, sure, please, now, then, lets, great, good, cool, looks, sounds, and, just, all, alright,
    si, vale, sim, ja, bitte, oui, 好的, 请
"""
_BARE_ORDERS = """
    ^ implement it $, ^ implement $, ^ implement that $, ^ implement this $, ^ build it $, ^ go ahead $, ^ do it $,
    ^ proceed $, ^ start implementing $, ^ go ahead implement it $, ^ go for it $,
    ^ implementalo $, ^ adelante $, ^ implemente $, ^ leg los $, ^ vas y $, ^ 开始实施 $, ^ 开始实现 $, ^ 実装して $
"""
_AGENTS_WORK = "what did, did $, did in, just did, started, left, wrote, changed, has done, was doing"
_LONGEST_ORDER = 20
_WHICH = (
    "the",
    "this",
    "that",
    "our",
    "your",
    "my",
    "its",
    "el",
    "del",
    "este",
    "le",
    "du",
    "ce",
    "den",
    "dem",
    "diesen",
)
_ABOUT = ("for", "to", "on", "about", "de", "del", "do", "da", "para", "pour", "fur")


class TakeUp:
    def __init__(self, prompt: str) -> None:
        read = prompt if len(prompt) <= 2 * _READ else f"{prompt[:_READ]}\n{prompt[-_READ:]}"
        self._text = phrases.plain(read)
        # "Go ahead", which can only mean the last thing said.
        self.is_bare = len(prompt) < 60 and phrases.holds(phrases.without(self._text, _FILLERS), _BARE_ORDERS)
        self.wants_plan = self.is_bare
        self.continues = False
        # The clause that says so. The others are mostly instructions on how.
        self._clause = ""
        if phrases.holds(self._text, PLANS) and not _brings_a_plan(prompt, self._text):
            self._clause = next(filter(_takes_a_plan, _clauses(read)), "")
            self.wants_plan |= bool(self._clause)
        if phrases.holds(self._text, CONTINUING) and not phrases.holds(self._text, _OTHER_PLANS):
            found = [each for each in _clauses(read[:240]) if phrases.holds(phrases.plain(each), CONTINUING)]
            self.continues = bool(found)
            self._clause = self._clause or next(iter(found), "")
        self.orders_work = len(prompt) < _READ and phrases.holds(
            " ".join(self._text.split(" ")[:6]) + " ", CARRYING_OUT
        )
        # As in "review what Claude did". Whether it names an agent is not known yet.
        self.may_ask_after_an_agent = len(prompt) <= 240 and phrases.holds(self._text, _AGENTS_WORK)

    def names(self, agent: str) -> bool:
        """Whether it names this agent. "CLAUDE.md" and "cursor rules" are about files."""
        rest = phrases.without(self._text, f"{agent} md, {agent} rule, {agent} rules")
        return bool(agent) and phrases.holds(rest, f"{agent}, {agent}s")

    def subject(self) -> list[str]:
        """The words that say which work is meant: "the billing plan", but not "the plan that we made yesterday"."""
        words = phrases.plain(self._clause).split()[1:-1]
        at = next((at for at, word in enumerate(words) if word in ("plan", "plano")), None)
        if not self.wants_plan or at is None or any(word in _ABOUT for word in words[at + 1 : at + 2]):
            return Intent(self._clause).subject()
        before = Intent(" ".join(words[max(at - 3, 0) : at])).subject()
        return [word for word in before if not word.endswith("ly")]


def _clauses(text: str) -> list[str]:
    for end in _CLAUSE_ENDS:
        text = text.replace(end, "\n")
    return text.splitlines()


def _takes_a_plan(clause: str) -> bool:
    """Logs and code have the word too, so it has to be some plan in particular, in a short order."""
    text = phrases.plain(clause)
    words = text.split()[1:-1]
    if len(words) > _LONGEST_ORDER or phrases.holds(text, _OTHER_PLANS):
        return False
    if "plan" in words and len(words) > 3:
        before = words[max(words.index("plan") - 4, 0) : words.index("plan")]
        if not any(
            word in _WHICH or (word.endswith("s") and f"{word[:-1]}'s" in clause.lower().replace("’", "'"))
            for word in before
        ):
            return False
    return phrases.holds(text, PLANS) and phrases.holds(text, CARRYING_OUT)


def _brings_a_plan(prompt: str, plain: str) -> bool:
    if phrases.holds(plain, "following plan, plan below, attached"):
        return True
    return prompt.count("\n") >= 3 and phrases.holds(plain, "this plan, heres the plan, here is the plan")
