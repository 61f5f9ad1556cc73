"""The schema file: the evidence that shared advice needs, what a model extracts, and the subjects of briefs."""

from __future__ import annotations

from setup_cli.base.errors import MemstoreError
from setup_cli.base.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_CHARACTERS = 50_000
FEWEST_PEOPLE = 3
_TOO_LONG = f"The schema is over {MAX_CHARACTERS:,} characters. Shorten it."


class Extract(Record):
    # A pattern such as "claude" or "*.md", for an episode's source.
    source: str
    goal: str


class Subject(Record):
    name: str
    about: str


class Schema(Record):
    people: int = FEWEST_PEOPLE
    sessions: int = FEWEST_PEOPLE
    extract: tuple[Extract, ...] = ()
    subjects: tuple[Subject, ...] = ()


def read(path: str) -> str:
    """Return a schema file's text, after checking it."""
    from setup_cli.base import user_text

    try:
        with open(path, "rb") as file:
            content = file.read(4 * MAX_CHARACTERS + 1)
        if len(content) > 4 * MAX_CHARACTERS:
            raise MemstoreError(_TOO_LONG)
        parse(text := user_text.plain(content, "The schema"))
    except MemstoreError as error:
        raise MemstoreError(f"{path}: {error}") from error
    return text


def at(path: str) -> Schema:
    """Load the file that the `schema` setting names; an empty path gives the defaults."""
    try:
        return parse(read(path) if path else "")
    except OSError as error:
        raise MemstoreError(
            f"The schema {path} cannot be read ({error.strerror}). Restore it, or run `memstore config set schema ''`."
        ) from error


def parse(text: str) -> Schema:
    if not text:  # As at each turn, for someone with no schema.
        return Schema()
    from setup_cli.base import toml_text

    if len(text) > MAX_CHARACTERS:
        raise MemstoreError(_TOO_LONG)
    try:
        document = toml_text.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise MemstoreError(f"The schema is not valid TOML: {error}. {toml_text.REMEDY}.") from error
    _table(document, "The schema", {"learning": dict, "extract": list, "subject": list}, all_needed=False)
    minimum = _table(document.get("learning", {}), "[learning]", {"people": int, "sessions": int}, all_needed=False)
    if not all(FEWEST_PEOPLE <= count <= 1_000_000 for count in minimum.values()):
        raise MemstoreError(f"[learning] needs numbers of {FEWEST_PEOPLE} or more: fewer would expose someone's trace.")
    extracts = [_table(one, "[[extract]]", {"source": str, "goal": str}) for one in document.get("extract", ())]
    subjects = [_table(one, "[[subject]]", {"name": str, "about": str}) for one in document.get("subject", ())]
    return Schema(
        **minimum, extract=tuple(Extract(**one) for one in extracts), subjects=tuple(Subject(**one) for one in subjects)
    )


def _table(given: object, where: str, keys: dict[str, type], *, all_needed: bool = True) -> dict[str, Any]:
    if not isinstance(given, dict) or (all_needed and keys.keys() - given.keys()):
        raise MemstoreError(f"{where} needs the keys {', '.join(keys)}.")
    for key, value in given.items():
        if key not in keys:
            raise MemstoreError(f"{where} has no key {key[:40]!r}. Its keys are {', '.join(keys)}.")
        if type(value) is not keys[key]:
            form = {dict: f"[{key}]", list: f"[[{key}]]", int: "a whole number", str: "a string"}[keys[key]]
            raise MemstoreError(f"{where} needs {key} to be {form}.")
    return given
