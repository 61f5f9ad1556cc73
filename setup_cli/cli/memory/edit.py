"""`memstore edit`."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from setup_cli.base import user_text
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.base.text import condensed, one_line
from setup_cli.cli.memory.first_steps import open_memory, prepare_here, typed_or_piped
from setup_cli.cli.memory.id_arguments import memory_argument
from setup_cli.cli.options import AsJson
from setup_cli.cli.terminal import can_ask, say, show, show_json, warn
from setup_cli.memory import revising
from setup_cli.memory.model import GENERAL, STATED_KINDS, SUPERSEDED, TEAM, WRONG
from setup_cli.memory.types import Episode, Kept, Revision
from setup_cli.service import edit as service
from setup_cli.service import ids, queue


def edit(
    memory_id: Annotated[str, memory_argument()],
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="Its new text; - reads it from stdin.")
    ] = None,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help=f"One of: {', '.join(STATED_KINDS)}.")
    ] = None,
    general: Annotated[
        bool | None, typer.Option("--general/--here", help="Recall it in every project, or in this one.")
    ] = None,
    pin: Annotated[bool | None, typer.Option("--pin/--unpin", help="Open every conversation with it, or stop.")] = None,
    wrong: Annotated[bool | None, typer.Option("--wrong/--right", help="Stop recalling it, or start again.")] = None,
    as_json: AsJson = False,
) -> None:
    """Correct, pin or move a memory. With no option, open its text in $EDITOR. Its id stays."""
    if kind is not None and kind not in STATED_KINDS:
        raise UsageError(f"There is no kind {kind!r}. Choose from: {', '.join(STATED_KINDS)}.")
    folders, here = prepare_here()
    queue.catch_up(folders)
    memory = open_memory(folders, here)
    before = ids.memory_named(memory, memory_id)
    asked = {"text": text and typed_or_piped([text]), "kind": kind, "pinned": pin, "is_wrong": wrong}
    if general is not None:
        asked |= {"project": GENERAL} if general else {"project": here.name, "checkout": here.checkout}
    revision: Revision = {"id": before["id"], **{name: value for name, value in asked.items() if value is not None}}  # type: ignore[typeddict-item]
    draft = _draft_in_an_editor(before) if len(revision) == 1 else None
    try:
        if draft:
            revision["text"] = user_text.plain(draft.read_bytes(), "The text")
        kept, remarks = service.edit(folders, memory, revision)
    except MemstoreError as error:
        if draft and draft.stat().st_size:
            raise MemstoreError(f"{error} What you wrote is in {draft}.") from error
        _discard(draft)
        raise
    _discard(draft)
    warn(*remarks)
    if as_json:
        show_json({**kept["statement"], **({"replaced": kept["replaced"]} if kept["replaced"] else {})})
    else:
        _report(before, kept, revision)
        show(before["id"])


def _draft_in_an_editor(memory: Episode) -> Path:
    if reason := revising.why_fixed(memory):
        raise MemstoreError(reason)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not (editor or can_ask()):
        raise MemstoreError("There is no terminal to open an editor in. Give the new text with --text.")
    editor = editor or ("notepad" if sys.platform == "win32" else "vi")
    # A folder of its own takes the editor's swap and backup files with it.
    draft = Path(tempfile.mkdtemp(prefix="memstore-edit-")) / f"{memory['id']}.txt"
    draft.write_text(memory["text"] + "\n", encoding="utf-8")
    quoted = subprocess.list2cmdline([draft]) if sys.platform == "win32" else shlex.quote(str(draft))
    # As git does, since the variable can hold arguments.
    if code := subprocess.run(f"{editor} {quoted}", shell=True, check=False).returncode:
        _discard(draft)
        raise MemstoreError(
            f"The editor ({editor}) ended with {code}, so nothing was changed. Set $EDITOR, or use --text."
        )
    return draft


def _discard(draft: Path | None) -> None:
    if draft:
        shutil.rmtree(draft.parent, ignore_errors=True)


def _report(before: Episode, kept: Kept, revision: Revision) -> None:
    after = kept["statement"]
    everywhere = "every project of the team" if after["author"] else "every project"
    where = everywhere if after["project"] == GENERAL else after["project"]
    whose = "of yours " * (after["audience"] == TEAM and after["kind"] != SUPERSEDED)
    is_wrong, is_right = (after.get("marked") == WRONG and "is_wrong" in revision), revision.get("is_wrong") is False
    changes = (
        (after["text"] != before["text"], f"Corrected. The earlier text is kept: `memstore show {after['id'][:8]}`."),
        (
            one_line(after["text"]) != one_line(revision.get("text", after["text"])),
            f"Secret or private text was left out: {condensed(after['text'], 300)}",
        ),
        ("kind" in revision and after["kind"] != before["kind"], f"It is a {after['kind']} now."),
        (after["project"] != before["project"], f"It is recalled in {where} now."),
        (after.get("pinned") and not before.get("pinned"), f"Pinned: it opens each conversation in {where}."),
        (before.get("pinned") and not after.get("pinned"), "It is no longer pinned."),
        (is_wrong, f"Marked wrong: no agent {whose}is told it. --right undoes that."),
        (is_right, "Agents can be told it."),
    )
    for sentence in [sentence for has_happened, sentence in changes if has_happened] or ["Nothing was changed."]:
        say(sentence)
    for older in kept["replaced"]:
        say(f"It replaces {older['id']}, which comes back if you forget this one: {condensed(older['text'], 300)}")
