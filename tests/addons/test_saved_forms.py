"""Markdown and YAML as people and their editors save them: read the same, or named by doctor."""

import pytest

from setup_cli.addons.keeper import records, tree
from setup_cli.addons.memento.vault import finding, markdown, table
from setup_cli.addons.starter import pieces
from setup_cli.hosts import command_templates
from tests.agent import Agent

GUIDE = "---\nglobs: *.py\n---\n# App\n\n## Data\nPort 61873.\n\n## C#\nUse tabs.\n"
TASKS = "## Drop v1\n- **Status**: pending\n\n## Round tax\n- **Status**: done\n"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def warnings(user):
    checks = user.json("doctor", expect=None)["checks"]
    return [f"{check['message']} {check['fix']}" for check in checks if check["id"] == "files"]


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("## Data\n", "Data\n----\n"),
        ("# App\n", "App\n===\n"),
        ("## Data", " ##\tData ##"),
        ("## Data", "##\xa0Data"),
        ("## C#", "\ufeff## C#"),
        ("Use tabs.", "<!-- Use\nspaces. --> Use tabs."),
        ("---\nglobs", "\n---\n\n# A note\n'globs'"),
        ("py\n---", "py\n..."),
    ],
)
def test_headings_and_front_matter_have_other_spellings(usual, other):
    text = GUIDE.replace(usual, other)
    assert [piece for _, piece in pieces.split(text)] == ["Data:\nPort 61873.", "C#:\nUse tabs."]
    assert markdown.sections(text) == [("Data", "Port 61873."), ("C#", "Use tabs.")]


def test_a_commands_front_matter_is_no_part_of_its_text(tmp_path):
    put(tmp_path / "review.md", "--- \r\ndescription: x\r\n--- \r\nReview it")
    assert command_templates.texts_in(tmp_path) == ["Review it"]


def test_a_row_that_shares_its_line_with_a_comment_is_never_edited():
    row = "| 1 | `[D] Cents — invalidates if we bill in fractions` | settled | 2026-03-01 |"
    head = "\n".join([table.HEADING, *table.HEADER])
    assert [len(table.Table(f"{head}\n{line}\n").rows) for line in (row, f"<!--\nold --> {row}")] == [1, 0]


def test_rules_around_prose_are_neither_front_matter_nor_underlines():
    text = "---\nUse tabs\nin C.\n---\n\n- Port 61873\n---\n"
    assert markdown.sections(text) == [("", "Use tabs\nin C.\n- Port 61873")]


@pytest.mark.parametrize("line", ["Status: superseded", '"status": superseded\t# by 4', "status = superseded"])
def test_a_field_has_other_spellings_and_is_changed_in_its_place(line):
    assert markdown.front_matter(text := f"---\ntitle: a = b\n{line}\n---\n") == {
        "title": "a = b",
        "status": "superseded",
    }
    assert markdown.with_field(text, "status", "active") == "---\ntitle: a = b\nstatus: active\n---\n"


@pytest.mark.parametrize(
    ("content", "logs"),
    [
        ("memory_path: memento", True),
        ("auto_log: Yes", True),
        ("auto_log: n", False),
        ("auto_log: flase", False),
        ("auto-log = false", False),
        ("auto_log:\n  false", False),
        ("auto_log: false".encode("utf-16"), False),
    ],
)
def test_a_slip_in_turning_auto_log_off_does_not_leave_it_on(tmp_path, content, logs):
    put(tmp_path / ".memento/config.yaml", content)
    assert finding.logs_by_itself(str(tmp_path)) is logs


def test_a_vaults_path_may_have_backslashes(tmp_path):
    put(tmp_path / ".memento/config.yaml", "memory_path: docs\\memory")
    put(tmp_path / "docs/memory/_context.md", "")
    assert finding.folder_of(str(tmp_path)) == str(tmp_path / "docs/memory")


@pytest.mark.parametrize(
    ("usual", "other"),
    [("## Round", "\ufeff## Round"), ("**Status**: done", "__Status__: done"), ("**: done", "** : done")],
)
def test_a_task_has_other_spellings(tmp_path, usual, other):
    put(tmp_path / "_tasks/pending.md", TASKS.replace(usual, other))
    found = [(task.title, task.status, task.description) for task in tree.read(tmp_path).tasks]
    assert found == [("Drop v1", "pending", ""), ("Round tax", "done", "")]


def test_a_dated_heading_needs_no_space():
    found = records.entries("## One — 2026-03-01\n##tag\n##Two — 2026-03-02\n")
    assert [(entry.text, entry.at[:10]) for entry in found] == [("One\n##tag", "2026-03-01"), ("Two", "2026-03-02")]


def test_what_powershell_appended_is_not_imported_garbled(tmp_path):
    put(tmp_path / "app/insights.md", b"## One\n" + "## Два\r\n".encode("utf-16-le"))
    found = tree.read(tmp_path)
    assert found.entries == {}
    assert found.problems == ["app/insights.md: It is not UTF-8 text (line 2). Save it as UTF-8."]


def test_doctor_names_each_file_that_is_passed_over(user):
    user.run("vault", "init")
    user.run("config", "set", "insights_root", user.home / "notes")
    assert warnings(user) == []
    names = ["memento/NEXT.md", "CLAUDE.md", ".cursor/rules/a.mdc", ".memento/config.yaml"]
    for path in [*(user.repo / name for name in names), user.home / "notes/app/insights.md"]:
        put(path, "Port 61873".encode("utf-16"))
    put(user.repo / "AGENTS.md", "word " * 50_000)
    put(user.home / "notes/diary.md", "Not in the layout".encode("utf-16"))
    found = warnings(user)
    for name in [*names, "notes/app/insights.md"]:
        assert sum(f"{name} is not UTF-8" in each and each.endswith("Save it as UTF-8.") for each in found) == 1
    assert sum("AGENTS.md is over 200 KB" in each for each in found) == 1
    assert len(found) == 6
    assert "config.yaml is not UTF-8" in user.run("vault", "approve", expect=1).stderr
    assert "NEXT.md is not UTF-8" in Agent(user, "claude").opening()


def test_forgetting_names_the_files_that_it_could_not_search(user):
    user.run("vault", "init")
    user.run("config", "set", "insights_root", user.home / "notes")
    memory = user.json("remember", "The landlord is called Quixotica")
    [copy] = (user.home / "notes").glob("*/insights.md")
    put(copy, copy.read_text().encode("utf-16"))
    put(user.repo / "memento/NEXT.md", memory["text"].encode("utf-16"))
    said = user.run("forget", memory["id"], "--yes").stderr
    assert str(copy) in said
    assert "NEXT.md is not UTF-8" in said


def test_stop_words_may_have_commas_and_are_not_misread(user):
    user.run("vault", "init")
    user.run("vault", "add", "[D] Render inline — invalidates if rendering invoices takes seconds [2026-01-01]")
    user.run("vault", "add", "[I] Rendering invoices lasts four seconds — invalidates if fonts are cached")
    assert "shares" in user.run("vault", "decay", "--json").stdout
    put(user.repo / ".memento-stopwords", "Rendering, invoices, seconds")
    assert "shares" not in user.run("vault", "decay", "--json").stdout
    put(user.repo / ".memento-stopwords", "rendering".encode("utf-16"))
    assert "not UTF-8" in user.run("vault", "decay", expect=1).stderr
