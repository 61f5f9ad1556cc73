"""Every setting, with its default and the values that it takes."""

import os

from setup_cli.errors import MemstoreError

_SWITCH_WORDS = {
    **dict.fromkeys(("on", "true", "yes", "1"), True),
    **dict.fromkeys(("off", "false", "no", "0"), False),
}


class Option:
    expected: str

    def __init__(self, default: object, summary: str, variable: str | None = None) -> None:
        self.default = default
        self.summary = summary
        self.variable = variable

    def parse(self, given: object, where: str) -> object:
        """The value for what a person wrote, in TOML, a variable or an argument."""
        value = self._convert(str(given).strip().lower())
        if value is None:
            raise MemstoreError(f"{where} is {given!r}. Set it to {self.expected}.")
        return value

    def is_stricter(self, value: object, than: object) -> bool:
        return False

    def _convert(self, text: str) -> object:
        raise NotImplementedError


class Switch(Option):
    expected = "on or off"

    def is_stricter(self, value: object, than: object) -> bool:
        return not value

    def _convert(self, text: str) -> object:
        return _SWITCH_WORDS.get(text)


class Level(Option):
    def __init__(self, levels: tuple[str, ...], summary: str, variable: str) -> None:
        """`levels` run from "off" to the fullest, which is the default."""
        super().__init__(levels[-1], summary, variable)
        self.levels = levels
        self.expected = f"{', '.join(levels[:-1])} or {levels[-1]}"

    def is_stricter(self, value: object, than: object) -> bool:
        return self.levels.index(str(value)) < self.levels.index(str(than))

    def _convert(self, text: str) -> object:
        if _SWITCH_WORDS.get(text) is False:
            return self.levels[0]
        return text if text in self.levels else None


class Count(Option):
    def __init__(self, default: int, lowest: int, highest: int, summary: str) -> None:
        super().__init__(default, summary)
        self.bounds = range(lowest, highest + 1)
        self.expected = f"a whole number from {lowest} to {highest}"

    def _convert(self, text: str) -> object:
        return int(text) if text.isdecimal() and len(text) < 10 and int(text) in self.bounds else None


class Fraction(Option):
    """A bar: the higher, the less gets past it."""

    expected = "a number from 0 to 1"

    def is_stricter(self, value: object, than: object) -> bool:
        return float(str(value)) > float(str(than))

    def _convert(self, text: str) -> object:
        is_number = text.isascii() and text.replace(".", "", 1).isdecimal()
        return float(text) if is_number and float(text) <= 1 else None


class Location(Option):
    def parse(self, given: object, where: str) -> object:
        path = os.path.expanduser(given.strip()) if isinstance(given, str) else None
        if path is None or (path and not os.path.isabs(path)):
            raise MemstoreError(f"{where} is {given!r}. Set it to a full path, or to '' for none.")
        return path


OPTIONS: dict[str, Option] = {
    "capture": Switch(True, "Keep a note of each conversation", "MEMSTORE_CAPTURE"),
    "starter": Switch(True, "Read the agents' instruction and memory files into memory", "MEMSTORE_STARTER"),
    "recall": Level(("off", "first", "every"), "At which prompts memories are recalled", "MEMSTORE_RECALL"),
    "recall_limit": Count(5, 1, 50, "The most memories recalled at one prompt"),
    "advice_useful_min": Fraction(0.4, "How well advice has to fit to be given", "MEMSTORE_ADVICE_USEFUL_MIN"),
    "context_max_chars": Count(8000, 1000, 100_000, "The most text that one hook adds; a host's own limit also holds"),
    "insights_root": Location("", "A folder that gets a Markdown copy of your memory"),
    "schema": Location("", "A file that adds subjects for briefs, and says what a model extracts"),
    "extract_goal_blind": Switch(False, "A model extracts facts from every source", "MEMSTORE_EXTRACT_GOAL_BLIND"),
}


def option_named(name: str) -> Option:
    if name not in OPTIONS:
        raise MemstoreError(f"There is no setting named {name!r}. The settings are: {', '.join(OPTIONS)}.")
    return OPTIONS[name]
