import errno
import itertools
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from setup_cli.addons.memento.reports import lint
from setup_cli.addons.memento.vault import artifacts, filing, locking, session_log
from setup_cli.addons.memento.vault.decisions import Decisions
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.base.errors import MemstoreError
from tests.addons.memento.support import SAMPLES, TODAY, contents, copy_of_project, decision, held, row, surveyed, vault


def full(path, *priorities):
    priorities = [*priorities, *["critical"] * (24 - len(priorities))]
    return vault(path, *(row(n, f"[D] Old {n} — invalidates if it breaks", p) for n, p in enumerate(priorities, 1)))


def test_a_row_is_added_in_the_files_own_style(tmp_path):
    folder = copy_of_project(tmp_path)
    file = folder.path / "_context.md"
    before = b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n")
    file.write_bytes(before)
    file.chmod(0o640)

    filing.add(folder, artifacts.parse("[S] Pipe `a | b` - activates when we shard"), TODAY)

    new = "| 8 | `[S] Pipe a \\| b — Activation: activates when we shard` | settled | 2026-07-01 |\r\n".encode()
    assert file.read_bytes() == before.replace(b"\r\n## Open Questions", new + b"\r\n## Open Questions")
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert lint.report(surveyed(tmp_path), strict=True)["violations"] == []


def test_eviction_goes_by_priority_and_spares_the_critical(tmp_path):
    folder = full(tmp_path, "volatile", "settled", "noise", "superseded", "urgent")

    outcomes = [filing.add(folder, decision(f"New {n}", "critical"), TODAY) for n in range(5)]

    assert [[row.number for row, _ in outcome.evicted] for outcome in outcomes] == [[4], [3], [2], [1], []]
    assert list(held(tmp_path)) == list(range(5, 30))
    archived = folder.read("Decisions/Old 2.md")
    assert "status: archived" in archived
    assert "`[D] Old 2 — invalidates if it breaks [settled] [2026-06-25]`" in archived


def test_an_evicted_number_is_never_used_again_and_an_echo_revives_nothing(tmp_path):
    folder = full(tmp_path)

    filing.file_turn(folder, "one", [decision("Fleeting", "volatile")], TODAY)
    before = contents(tmp_path)
    filing.file_turn(folder, "two", [decision("Fleeting", "volatile")], TODAY)

    assert contents(tmp_path) == before
    assert 25 not in held(tmp_path)
    assert filing.add(folder, decision("Lasting", "critical"), TODAY).added == [26]


def test_an_archive_keeps_its_notes_and_gains_what_the_row_held(tmp_path):
    folder = full(tmp_path, "noise")
    context = tmp_path / "_context.md"
    context.write_text(context.read_text().replace("noise | 2026-06-25 |", "noise | 2026-06-25 | ask finance |"))
    (tmp_path / "Decisions").mkdir()
    note = "---\r\nstatus: active\r\n---\r\n`[D] Old 1 — invalidates if it bends`\r\nOur reasons.\r\n"
    (tmp_path / "Decisions" / "Mine.md").write_bytes(note.encode())

    filing.add(folder, decision("New"), TODAY)

    kept = folder.read("Decisions/Mine.md")
    assert all(part in kept for part in ("status: archived\r\n", "bends`\r\nOur reasons.\r\n", "breaks", "ask finance"))


def test_settled_artifacts_wait_for_their_conversations_compaction(tmp_path):
    folder = vault(tmp_path)
    for _ in range(2):
        filing.file_turn(folder, "ours", [decision("Big", "critical"), decision("Small")], TODAY)
        filing.file_turn(folder, "ours", [decision("Tiny", "noise")], TODAY)
    filing.file_turn(folder, "theirs", [decision("Foreign"), decision("Big", "critical")], TODAY)
    assert held(tmp_path) == {1: "Big"}
    assert [found.conclusion for found in session_log.logged(folder)] == ["Big", "Small", "Tiny", "Foreign"]
    assert "**Artifacts produced:** 3 ([D]: 3, [I]: 0, [E]: 0, [S]: 0)" in folder.read("Sessions/SESSION_LOG.md")

    filing.file_conversation(folder, "ours", TODAY)
    assert held(tmp_path) == {1: "Big", 2: "Small", 3: "Tiny"}

    context = tmp_path / "_context.md"
    context.write_text(context.read_text().replace("Small", "Reworded"))
    filing.file_conversation(folder, "ours", TODAY)
    assert held(tmp_path) == {1: "Big", 2: "Reworded", 3: "Tiny"}


def test_the_log_overflows_into_its_archive(tmp_path):
    folder = copy_of_project(tmp_path)
    original = folder.read("Sessions/SESSION_LOG.md")

    for n in range(30):
        filing.file_turn(folder, f"c{n}", [decision(f"Choice {n}")], TODAY + timedelta(n))
    filing.file_conversation(folder, "c0", TODAY)

    log = folder.read("Sessions/SESSION_LOG.md")
    assert log.startswith("### 2026-07-30 — Choice 29\n")
    assert 180 < len(log.splitlines()) <= 200
    assert folder.read("Sessions/SESSION_LOG_ARCHIVE.md").endswith(original)
    assert [found.conclusion for found in session_log.logged(folder)] == [f"Choice {n}" for n in range(30)]
    assert held(folder.path)[8] == "Choice 0"


@pytest.mark.parametrize("locks_folders", [True, False])
def test_writers_at_once_lose_nothing(tmp_path, monkeypatch, locks_folders):
    folder = vault(tmp_path)
    if not locks_folders:
        monkeypatch.setattr(locking, "_lock_folder", lambda *_: False)

    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda n: filing.file_turn(folder, f"c{n}", [decision(f"Choice {n}", "critical")], TODAY), range(16)
            )
        )

    assert sorted(held(tmp_path)) == list(range(1, 17))
    assert len(set(held(tmp_path).values())) == len(session_log.logged(folder)) == 16


def test_a_disk_that_fills_at_any_write_loses_no_row(tmp_path, monkeypatch):
    sync = os.fsync
    for failing in range(4):  # The log, the new row's file, the evicted row's file, the table.
        folder, calls = full(tmp_path / str(failing), "noise"), itertools.count()

        def fill(descriptor, calls=calls, failing=failing):
            if next(calls) >= failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            sync(descriptor)

        before = folder.read("_context.md")
        with monkeypatch.context() as patch, pytest.raises(MemstoreError, match="No space left"):
            patch.setattr(os, "fsync", fill)
            filing.file_turn(folder, "ours", [decision("New", "critical")], TODAY)
        assert folder.read("_context.md") == before

        filing.file_turn(folder, "ours", [decision("New", "critical")], TODAY)

        assert list(held(folder.path).values()) == [*(f"Old {n}" for n in range(2, 25)), "New"]
        assert {path.name for path in contents(folder.path)} == {"_context.md", "SESSION_LOG.md", "New.md", "Old 1.md"}
        assert len(session_log.logged(folder)) == 1


def test_an_evicted_row_is_kept_as_written(tmp_path):
    written = "| 30 | See [[Plan]]: [D] Use `a` - dies if b | noise | 01/02/2026 | ask finance |"
    folder = vault(tmp_path, written, *(row(n, f"[D] Old {n} — invalidates if it breaks") for n in range(24)))

    [(_, name)] = filing.evict(folder, TODAY).evicted

    assert written in folder.read(name)
    assert Decisions(folder).files[name].prose == ""


def test_a_private_row_is_copied_nowhere(tmp_path):
    hidden = [row(n, f"[D] Hidden {n} — invalidates if told", "noise") for n in (30, 31, 32)]
    public = [row(n, f"[D] Old {n} — invalidates if it breaks") for n in range(22)]
    folder = vault(
        tmp_path,
        hidden[0].replace("Hidden", "<private>Hidden"),
        hidden[1],
        hidden[2].replace("told", "told</private>"),
        *public,
    )

    filing.evict(folder, TODAY)
    filing.set_priority(folder, 31, "critical", TODAY)

    assert folder.notes_in("Decisions") == ["Decisions/Old 0.md"]


def test_the_logs_own_sections_stay_in_it(tmp_path):
    folder, footer = vault(tmp_path), "## How we use this log\n\nNewest first.\n"
    entry = "## 1 March 2026\n\n### What changed\n" + "A line.\n" * 200
    folder.write("Sessions/SESSION_LOG.md", entry + footer, was=None)

    filing.file_turn(folder, "ours", [decision("New")], TODAY)

    assert folder.read("Sessions/SESSION_LOG.md").endswith(f"-->\n\n{footer}")
    assert folder.read("Sessions/SESSION_LOG_ARCHIVE.md") == entry
    assert len(session_log.days(folder)) == 2


def test_an_edit_made_meanwhile_is_kept(tmp_path, monkeypatch):
    folder, write = vault(tmp_path), Folder.write

    def edit_first(self, *arguments, **options):
        monkeypatch.setattr(Folder, "write", write)
        vault(tmp_path, row(1, "[D] By hand — invalidates if lost"))
        write(self, *arguments, **options)

    monkeypatch.setattr(Folder, "write", edit_first)
    filing.add(folder, decision("Ours"), TODAY)

    assert held(tmp_path) == {1: "By hand", 2: "Ours"}


@pytest.mark.parametrize("sample", ["other-columns", "no-number-column"])
def test_another_layout_gets_no_row_and_the_log_still_does(tmp_path, sample):
    before = (SAMPLES / sample / "_context.md").read_bytes()
    (tmp_path / "_context.md").write_bytes(before)

    with pytest.raises(MemstoreError, match="no column for the number"):
        filing.file_turn(Folder(tmp_path), "ours", [decision("New", "critical")], TODAY)

    assert (tmp_path / "_context.md").read_bytes() == before
    assert len(session_log.logged(Folder(tmp_path))) == 1


@pytest.mark.parametrize("link", ["Decisions", "Sessions", "Sessions/SESSION_LOG.md"])
def test_no_link_leads_a_write_elsewhere(tmp_path, link):
    folder, outside = vault(tmp_path / "vault"), tmp_path / "outside"
    outside.mkdir()
    (folder.path / link).parent.mkdir(exist_ok=True)
    (folder.path / link).symlink_to(outside / "notes.md" if link.endswith(".md") else outside)

    with pytest.raises(MemstoreError, match="link"):
        filing.file_turn(folder, "ours", [decision("New", "critical")], TODAY)

    assert list(outside.iterdir()) == []


def test_a_conclusion_is_text_in_a_file_name(tmp_path):
    folder = vault(tmp_path / "vault")

    for name in ("../../up: *a?", "Up a!!", "Up a b", "NUL", "é" * 300, "CLAUDE"):
        filing.add(folder, decision(name, "critical"), TODAY)

    names = {"Up a.md", "Up a b.md", "Decision NUL.md", f"É{'é' * 49}.md", "Decision CLAUDE.md"}
    assert {path.name for path in (folder.path / "Decisions").iterdir()} == names


def test_superseding_changes_the_priority_and_the_files_status(tmp_path):
    folder = copy_of_project(tmp_path)
    before = folder.read("_context.md")
    filing.set_priority(folder, 1, "critical", TODAY)

    filing.set_priority(folder, 1, "superseded", TODAY)

    assert folder.read("_context.md") == before.replace("critical", "superseded")
    assert "status: superseded" in folder.read("Decisions/Render invoices inline.md")
