"""The Markdown copy under insights_root."""

import os
import shutil

import pytest

from setup_cli.base import log
from setup_cli.memory import episodes, stores
from setup_cli.memory.reading import Reader
from setup_cli.service import changes
from tests.agent import files_holding
from tests.mcp.test_tools import call

APP = "app/insights.md"
PENDING = "_tasks/pending.md"


def test_it_appears_when_set_in_the_strict_form_and_owner_only(desk, user):
    board = desk.board()
    board.start(board.add("Ship it").id)
    desk.remember("Builds need node 22\nOlder ones fail.", created_at="2026-04-02T10:30:00.000Z")
    desk.remember("Ask before pushing", None, "correction")
    user.run("config", "set", "insights_root", "~/notes/insights")
    assert set(desk.files()) == {
        *("INDEX.md", APP, "app/_summary.md", "claude-config/behavior.md"),
        *("_tasks/pending.md", "_tasks/ship-it/notes.md"),
    }
    assert desk.read(APP).startswith(
        "\n## Builds need node 22 — 2026-04-02 10:30\n- **type**: note\nOlder ones fail.\n"
    )
    assert desk.read("_tasks/pending.md").startswith(
        "\n## Ship it\n- **Status**: active\n- **Repos**: app\n- **Captured**: 2026-04-01 00:00\n"
    )
    assert "_(repo: app)_" in desk.read("_tasks/ship-it/notes.md")
    assert {path.stat().st_mode & 0o077 for path in (desk.root, *desk.root.rglob("*"))} == {0}
    assert "no longer reaches" in user.run("config", "set", "insights_root", "").stderr


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_in_a_keepers_own_folder_nothing_is_doubled_and_forgetting_restores_its_files(desk, newline):
    for name in desk.with_sample().files():
        desk.write(name, "\ufeff" + desk.read(name).replace("\n", newline))
    theirs = desk.files()
    desk.import_all()
    desk.keep_a_copy()
    ours = desk.remember("Quokkas sign the invoices", "billing-api")
    assert desk.read("billing-api/insights.md").count("Webhook retries") == 1
    assert all(desk.files()[name].startswith(content) for name, content in theirs.items())
    assert len(files_holding(desk.root, "quokkas")) == 3
    assert (desk.import_all().new, len(desk.stored())) == ({}, 11)
    desk.forget(ours)
    assert desk.files() | {"INDEX.md": b""} == theirs | {"INDEX.md": b""}


def test_a_folder_that_has_moved_does_not_get_its_own_entries(desk):
    desk.with_sample().import_all()
    desk.root = desk.root.rename(desk.home / "moved")
    assert desk.keep_a_copy().read("billing-api/insights.md").count("Webhook retries") == 1


def test_forgetting_takes_our_lines_and_leaves_the_persons(desk):
    desk.keep_a_copy()
    first, second = desk.remember("Quokka one\nwombat line"), desk.remember("Quokka two")
    desk.edit(APP, "wombat line\n", "wombat line\nMy remark\n")
    desk.write(APP, f"{desk.read(APP)}\n## Mine — 2026-03-01 10:00\nkept\n".replace("\n", "\r\n"))
    desk.remember("Quokka one\nwombat line")
    assert "My remark" in desk.read(APP)
    desk.forget(first)
    desk.forget(second)
    assert files_holding(desk.home, "quokka") == files_holding(desk.home, "wombat") == []
    assert "My remark" in desk.read(APP)
    assert desk.read(APP).endswith("-->\r\n\r\n## Mine — 2026-03-01 10:00\r\nkept\r\n")


def test_a_deleted_entry_stays_away_and_an_edited_task_still_changes_status(desk):
    desk.keep_a_copy().remember("Quokka one")
    desk.write(APP, "")
    desk.board().add("Ship it")
    desk.edit("_tasks/pending.md", "## Ship it", "## Ship it soon")
    desk.board().finish("ship")
    assert "Quokka" not in desk.read(APP)
    assert "## Ship it soon\n- **Status**: done\n" in desk.read("_tasks/pending.md")


def test_a_forgotten_task_leaves_no_name_and_a_superseded_statement_goes(desk):
    board = desk.keep_a_copy().board()
    task, _ = board.start(board.add("Acquire Quokka").id)
    desk.remember("Always use npm")
    desk.remember("Always use pnpm")
    assert files_holding(desk.root, "use npm") == []
    board.finish("")
    desk.forget(task.id)
    assert files_holding(desk.home, "quokka") == list(desk.root.rglob("*quokka*")) == []


def test_names_neither_escape_nor_collide(desk):
    names = ["a/api", "b/API", "_tasks", "claude-config", "INDEX.md", "con"]
    desk.keep_a_copy()
    for number, name in enumerate(names):
        desk.remember(f"Fact {number}", name)
    desk.remember("Fact up", project="../..")
    for title in ("../../x", "x", "!!!", "pending.md"):
        desk.board().start(desk.board().add(title).id)
        desk.remember(f"Under {title}", None)
    folders = [name.lower() for name in desk.files() if name.endswith(("insights.md", "notes.md"))]
    assert len(set(folders)) == len(names) + 2 + 4
    assert os.listdir(desk.root.parent) == ["insights"]


def test_a_failure_blocks_no_write_and_is_made_up_later(desk, tmp_path):
    desk.keep_a_copy()
    (desk.root / "app").symlink_to(outside := tmp_path / "outside")
    outside.mkdir()
    desk.remember("Quokka one")
    assert (len(desk.stored()), os.listdir(outside)) == (1, [])
    with open(log.path(desk.folders)) as file:
        assert "copy is behind" in file.read()
    (desk.root / "app").unlink()
    changes.announce(desk.folders)
    assert "Quokka one" in desk.read(APP)


def test_a_new_store_leaves_an_earlier_ones_entries_and_can_import_them(desk):
    desk.keep_a_copy().remember(text := "We decided " + "at length " * 20 + "on it", kind="decision")
    [before] = desk.stored()
    shutil.rmtree(desk.folders.data)
    desk.forget(desk.remember("Something else"))
    assert text in desk.read(APP)
    desk.import_all()
    assert [(each["id"], each["text"], each["kind"]) for each in desk.stored()] == [(before["id"], text, "decision")]
    assert desk.read(APP).count(text) == 1


def test_a_turn_reads_no_memory_and_touches_no_file(desk, monkeypatch):
    desk.keep_a_copy().remember("Quokka one")
    shutil.rmtree(desk.root)
    read = []
    monkeypatch.setattr(Reader, "at", lambda _, seqs: read.append(seqs) or [])
    with stores.local(desk.folders) as local:
        local.capture([episodes.statement("Asked: hello", "app", source="claude", kind="conversation")])
    changes.announce(desk.folders)
    assert (read, desk.root.exists(), os.path.exists(log.path(desk.folders))) == ([[]], False, False)


def test_a_comment_left_behind_does_not_make_the_entry_above_it_ours(desk):
    theirs = "\n## Mine\n- **Status**: pending\n- **Repos**: app\n- **Captured**: 2026-03-01 10:00\n\n"
    task = desk.keep_a_copy().board().add("Ship it")
    desk.write(PENDING, theirs + desk.read(PENDING).splitlines(keepends=True)[-1])
    assert desk.import_all().new == {"task": 1}
    desk.board().finish(task.id)
    assert desk.read(PENDING).strip() == theirs.strip()


def test_a_line_of_the_persons_that_repeats_one_of_ours_stays(desk):
    ours = desk.keep_a_copy().remember("Quokka one\n```\nmake\n```")
    desk.edit(APP, "note\n", "note\n```\nmy own\n```\n")
    desk.forget(ours)
    assert "gone\n```\nmy own\n```\n<!--" in desk.read(APP)


def test_forgetting_follows_a_file_into_another_folder_and_an_edited_heading(desk):
    ours = desk.keep_a_copy().remember("A topic\nQuokka one")
    desk.edit(APP, "## A topic", "## My topic")
    desk.edit(APP, "Quokka one\n", "Quokka one\nMy remark\n")
    (desk.root / "archive").mkdir()
    (desk.root / "app").rename(desk.root / "archive" / "app")
    desk.forget(ours)
    assert files_holding(desk.root, "quokka") == []
    assert "\nMy remark\n" in desk.read(f"archive/{APP}")


def test_forget_names_the_files_that_it_does_not_reach(desk, user):
    theirs = desk.with_sample().files()
    desk.import_all()
    desk.keep_a_copy().remember("Quokka one")
    desk.remember("Wombats", "web")
    desk.edit(APP, "Quokka one", "Quokka, edited")
    said = user.run("forget", "--before", "9000-01-01", "--yes").stderr
    originals, edited = (part.strip().split("\n  ")[1:] for part in said.split("\n! ")[1:])
    assert set(originals) == {str(desk.root / name) for name in theirs if name != "INDEX.md"}
    assert edited == [str(desk.root / APP)]


def test_a_paragraph_that_has_left_an_imported_summary_leaves_the_copy(desk):
    theirs = desk.with_sample().root
    desk.import_all()
    desk.root = ours = desk.home / "copy"
    assert files_holding(desk.keep_a_copy().root, "cents")
    desk.root = theirs
    desk.edit("billing-api/_summary.md", "cents", "pence")
    desk.import_all()
    assert [len(files_holding(ours, word)) for word in ("cents", "pence")] == [0, 1]


def test_what_a_session_without_hooks_states_reaches_it(desk, user):
    user.run("config", "set", "insights_root", desk.root)
    session = call(user, "start_session", {"context": "Tidy the build"})["structuredContent"]["session_id"]
    call(user, "end_session", {"session_id": session, "transcript": "User: Always pin the compiler.\nAssistant: Done."})
    assert files_holding(desk.root, "always pin the compiler")
