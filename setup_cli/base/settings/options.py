"""Every setting, with its default and the values that it takes."""

import os

from setup_cli.base.errors import MemstoreError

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
    expected = "a whole number above 0"

    def _convert(self, text: str) -> object:
        count = _number(text)
        return count if count and isinstance(count, int) else None


class Score(Option):
    expected = "a number, 0 or more"

    def _convert(self, text: str) -> object:
        return _number(text)


class Seconds(Option):
    def __init__(self, default: int, highest: int, summary: str) -> None:
        super().__init__(default, summary)
        self.highest = highest
        self.expected = f"a number of seconds above 0, and at most {highest}"

    def _convert(self, text: str) -> object:
        seconds = _number(text)
        return seconds if seconds and seconds <= self.highest else None


class Zone(Option):
    def parse(self, given: object, where: str) -> object:
        from zoneinfo import ZoneInfo

        try:
            return ZoneInfo(str(given).strip()).key
        except (KeyError, ValueError, OSError):
            raise MemstoreError(f"{where} is {given!r}. Set it to an IANA name, such as Europe/Paris.") from None


class Fraction(Option):
    """A threshold: the higher, the stricter."""

    expected = "a number from 0 to 1"

    def is_stricter(self, value: object, than: object) -> bool:
        return float(str(value)) > float(str(than))

    def _convert(self, text: str) -> object:
        share = _number(text)
        return float(share) if share is not None and share <= 1 else None


class Location(Option):
    def parse(self, given: object, where: str) -> object:
        path = os.path.expanduser(given.strip()) if isinstance(given, str) else None
        if path is None or (path and not os.path.isabs(path)):
            raise MemstoreError(f"{where} is {given!r}. Set it to a full path, or to '' for none.")
        return _as_typed(path, where)


class Embedder(Option):
    """A model's name on the Hugging Face Hub, or its folder."""

    OFF = "off"
    USUAL = "Xenova/all-MiniLM-L6-v2"

    def parse(self, given: object, where: str) -> object:
        text = str(given).strip()
        if not text or text.lower() in _SWITCH_WORDS:
            return self.USUAL if _SWITCH_WORDS.get(text.lower()) else self.OFF
        if os.path.isabs(path := os.path.expanduser(text)):
            return _as_typed(os.path.normpath(path), where)
        parts = text.split("/")
        if len(parts) == 2 and text.isascii() and all(map(_is_hub_name, parts)):
            return text
        raise MemstoreError(f"{where} is {given!r}. Set it to on, off, a model's OWNER/NAME, or a folder's full path.")


OPTIONS: dict[str, Option] = {
    "capture": Switch(True, "Keep a note of each conversation", "MEMSTORE_CAPTURE"),
    "starter": Switch(True, "Read the agents' instruction and memory files into memory", "MEMSTORE_STARTER"),
    "recall": Level(("off", "first", "every"), "At which prompts memories are recalled", "MEMSTORE_RECALL"),
    "notice": Switch(True, "Show a line in the agent when memory has done something", "MEMSTORE_NOTICE"),
    "recall_limit": Count(5, "The most memories recalled at one prompt"),
    "advice_useful_min": Fraction(0.4, "How well advice has to fit to be given", "MEMSTORE_ADVICE_USEFUL_MIN"),
    "context_max_chars": Count(8000, "The most text that one hook adds; a host's own limit also holds"),
    "insights_root": Location("", "A folder that gets a Markdown copy of your memory"),
    "schema": Location("", "A file that adds subjects for briefs, and says what a model extracts"),
    "extract_goal_blind": Switch(False, "A model extracts facts from every source", "MEMSTORE_EXTRACT_GOAL_BLIND"),
    "semantic": Embedder(Embedder.OFF, "The model with which searches also go by meaning"),
    "auto_recall": Switch(True, "ReMe: search it at prompts"),
    "recall_min_score": Score(0, "ReMe: the lowest score of a note that is recalled"),
    "recall_timeout": Seconds(5, 10, "ReMe: the seconds that a prompt waits for its answer"),
    "auto_memory": Switch(True, "ReMe: send it completed turns"),
    "memory_interval": Count(5, "ReMe: the turns in one batch"),
    "request_timeout": Seconds(600, 600, "ReMe: the seconds that it may take over one batch"),
    "shutdown_timeout": Seconds(2, 2, "ReMe: the seconds that it has to answer when you leave it"),
    "timezone": Zone("Asia/Shanghai", "ReMe: the zone whose dates its notes have"),
}


def _as_typed(path: str, where: str) -> str:
    """TOML reads the backslash and the n of "C:\\notes" as a line end."""
    if any(character < " " for character in path):
        raise MemstoreError(f"{where} holds a control character: {path!r}. Put the path in single quotes.")
    return path


def _is_hub_name(text: str) -> bool:
    return text[:1].isalnum() and all(character.isalnum() or character in "-_." for character in text)


def _number(text: str) -> float | None:
    """Finite and not negative. A whole one stays whole, to be shown as it was written."""
    try:
        value = float(text)
    except ValueError:
        return None
    if not 0 <= value < 1e15:
        return None
    return int(value) if value.is_integer() else value


def option_named(name: str) -> Option:
    if name not in OPTIONS:
        raise MemstoreError(f"There is no setting named {name!r}. The settings are: {', '.join(OPTIONS)}.")
    return OPTIONS[name]
