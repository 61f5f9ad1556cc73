"""Makes episodes. Every text passes through here, and so through the redactor, on its way to a back end."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping

from setup_cli.base import clock
from setup_cli.base.errors import MemstoreError
from setup_cli.base.redaction import redact
from setup_cli.base.text import one_line, storable
from setup_cli.memory.model import GENERAL, ME, ORIGIN, STATED_KINDS, SUGGESTION
from setup_cli.memory.statements import hearing, scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.memory.types import Episode

MAX_TEXT = 32_000
MAX_LABEL = 1_000
# For a project, a session or a kind. Two of them have to fit in one entry of a PostgreSQL index.
MAX_NAME_BYTES = 1_000
ID_PATTERN = re.compile(r"[0-9a-f]{16}")
MAY_BE_AN_ID = re.compile(r"[0-9a-f]{6,16}")

_STATES_A_PREFERENCE = (
    r"(?i)^(please |i |we )?(always|never|prefer|don't|do not|avoid)\b|^(the )?user (prefers|likes|wants)\b"
    r"|^(from now on|going forward)\b|^(we )?use .{1,60}(, not| instead of| rather than) "
)


def stable_id(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def id_of_words(statement: Episode) -> str:
    folder = filter(None, [statement.get("applies_in")])
    return stable_id(statement["project"], statement["audience"], one_line(statement["text"]), *folder)


def clean(text: str, name: str = "text", limit: int = MAX_TEXT) -> str:
    if len(text) > limit:
        raise MemstoreError(
            f"The {name} has {len(text):,} characters, and the limit is {limit:,}. Shorten or split it."
        )
    cleaned = redact(storable(text)).strip()
    # A mark can be longer than its secret. Such a text would be refused later, by a server or when its export is read.
    if len(cleaned) > limit:
        raise MemstoreError(
            f"With its secrets redacted the {name} has {len(cleaned):,} characters, and the limit is {limit:,}. "
            "Shorten or split it."
        )
    return cleaned


def indexable(name: str, what: str) -> str:
    if (size := len(name.encode(errors="replace"))) > MAX_NAME_BYTES:
        raise MemstoreError(f"The {what} has {size:,} bytes, and the limit is {MAX_NAME_BYTES:,}. Shorten it.")
    return name


def new(
    key: str,
    text: str,
    kind: str,
    project: str,
    *,
    source: str = "",
    session: str = "",
    at: str = "",
    audience: str = ME,
    checkout: str = "",
) -> Episode:
    """Build an episode of these very values: nothing is redacted or dated."""
    made: Episode = {
        "id": key,
        "text": text,
        "kind": kind,
        "source": source,
        "session": session,
        "author": "",
        "audience": audience,
        "project": project,
        "created_at": at,
    }
    return {**made, "checkout": checkout} if checkout else made


def statement(
    text: str,
    project: str,
    *,
    source: str,
    kind: str | None = None,
    audience: str = ME,
    origin: Mapping[str, object] | None = None,
) -> Episode:
    """Something to remember. Its id comes from its words, so saying it twice keeps it once."""
    if not (text := clean(text)):
        raise MemstoreError("There is nothing to remember: the text is empty, or all of it is inside <private> tags.")
    kind = kind or ("preference" if re.match(_STATES_A_PREFERENCE, text) else hearing.kind_of(text) or "note")
    made = new("", text, kind, project, source=clean(source, "source", MAX_LABEL), at=clock.now(), audience=audience)
    if project != GENERAL and kind in (*STATED_KINDS, SUGGESTION) and (folder := _folder_meant(text, origin or {})):
        made["applies_in"] = folder
    return with_origin({**made, "id": id_of_words(made)}, origin or {})


def _folder_meant(text: str, origin: Mapping[str, object]) -> str:
    """The folder that it was said in, if it says "in this package" or the like."""
    folder = origin.get("applies_in") or (origin.get("folder") and scope.is_this_folder(text) and origin["folder"])
    return redact(storable(str(folder))) if folder else ""


def with_origin(episode: Episode, origin: Mapping[str, object]) -> Episode:
    """Add the fields of `origin` that are in ORIGIN. A team gets no checkout, branch or folder."""
    wanted = ORIGIN if episode["audience"] == ME else ("agent", "speaker")
    given = {name: storable(str(origin[name])) for name in wanted if origin.get(name)}
    given |= {name: redact(given[name]) for name in ("worktree", "branch", "folder", "agent") if name in given}
    return {**episode, **given}  # type: ignore[typeddict-item]
