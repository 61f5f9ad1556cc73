"""Removes private parts and secrets. Hooks and the worker do it alike, so that their texts match."""

from functools import lru_cache, partial

from setup_cli.base.redaction import drop_private, known_by_context, redact
from setup_cli.base.text import storable, without_spans
from setup_cli.memory import frame

_MAX_TEXT = 64_000
# Tells the worker that something private was there.
_WAS_PRIVATE = "<private></private>"
# A turn's texts are each looked at several times in a row. The server, which lives long, cleans without these.
_by_context = lru_cache(16)(known_by_context)
_redact = lru_cache(16)(partial(redact, by_context=_by_context))


class Cleaner:
    """Cleans text, and adds a mark for each secret it meets to `marks`, the conversation's own list."""

    def __init__(self, marks: list[int]) -> None:
        self._marks = marks

    def learn(self, seen: str) -> None:
        """Mark the secrets in what the model has seen, since it may repeat them with no label."""
        if spans := _by_context(seen := _shortened(seen)):
            from setup_cli.state import repeated_secrets  # Most texts hold no secret, and follow none.

            self.add(repeated_secrets.marks_of_secrets(seen, spans))

    def learn_from_call(self, arguments: object, output: str) -> None:
        self.learn("\n".join(_lines(arguments)))
        self.learn(output)

    def add(self, marks: list[int]) -> None:
        if marks:
            self._marks[:] = list(dict.fromkeys([*self._marks, *marks]))[-300:]

    def clean(self, text: str) -> str:
        """Remove private passages, our own frames and secrets. A pasted log is cut first, so it costs little."""
        if (shown := drop_private(text)) != text:
            from setup_cli.state import repeated_secrets

            self.learn(text)
            self.add(repeated_secrets.marks_of_private(_shortened(text), shown))
        public = without_frames(storable(_shortened(shown)))
        if (redacted := _redact(public)) != public:
            self.learn(public)
        return self.without_repeats(redacted)

    def for_the_queue(self, text: str) -> str:
        return self.clean(text) + (_WAS_PRIVATE if drop_private(text) != text else "")

    def without_repeats(self, text: str) -> str:
        if not self._marks:
            return text
        from setup_cli.state import repeated_secrets

        return repeated_secrets.without_repeats(text, self._marks)


def without_frames(text: str) -> str:
    """Remove what was recalled, by us or by ReMe's own plugin, so that it is not stored again."""
    return without_spans(without_spans(text, frame.BEGIN, frame.END), "<reme-context", "</reme-context>")


def _shortened(text: str) -> str:
    half = _MAX_TEXT // 2
    return text if len(text) <= _MAX_TEXT else f"{text[:half]}\n{text[-half:]}"


def _lines(value: object, name: str = "", depth: int = 6) -> list[str]:
    """A tool's arguments as they were written, without JSON's escapes, each also beside its name."""
    if isinstance(value, str):
        return [value, f'"{name}": "{value}"'] if name and len(value) < 200 else [value]
    if isinstance(value, list):
        value = {name: " ".join(value)} if all(isinstance(word, str) for word in value) else dict(enumerate(value))
    children = value.items() if isinstance(value, dict) and depth else ()
    return [line for key, child in children for line in _lines(child, str(key), depth - 1)]
