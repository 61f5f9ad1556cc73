import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.addons.keeper import importing, tree
from setup_cli.base.errors import MemstoreError
from setup_cli.cli.memory import import_keeper
from setup_cli.memory.tasks import naming
from tests.addons.keeper.conftest import texts
from tests.agent import Agent, files_holding, stored
from tests.fuzzing import fuzz
from tests.support import git, make_repo

INSIGHTS = "billing-api/insights.md"
PENDING = "_tasks/pending.md"


def statuses(desk):
    return {naming.slug(task): task.status for task in desk.board().tasks()}


def test_the_command_finds_the_root_keeps_no_key_and_serves_a_repository_seen_later(desk, user, tmp_path):
    settings = desk.with_sample().home / ".claude" / "memory-keeper.local.md"
    settings.write_bytes(b'\xef\xbb\xbf---\r\nllm_api_key: quokka77\r\ninsights_root: "~/notes/insights"\r\n---\r\n')
    done = user.run("import", "keeper")
    assert "Imported 4 insights, 2 summaries, 3 tasks, 1 correction" in done.stderr
    assert "quokka77" not in done.stderr + done.stdout
    assert files_holding(user.data, "quokka77") == []

    clone = make_repo(tmp_path / "my-clone")
    git(clone, "remote", "add", "origin", "https://example.com/acme/Billing-API.git")
    told = Agent(user, "claude", clone).ask("Why do webhook retries arrive unordered?")
    assert "The provider may deliver" in told
    assert "Ask before adding dependencies" in told
    assert "attaches to it): Split PDF rendering" in told
    assert desk.found("webhook", "web") == []
    stored(user)


def test_what_cannot_be_read_is_named_and_the_rest_is_imported(desk, user):
    desk.with_sample().edit(INSIGHTS, "2026-03-10 14:02", "03/10/2026 14:02")
    desk.edit(PENDING, "done", "perhaps")
    (desk.root / "claude-config" / "behavior.md").write_text("## Ask", encoding="utf-16")
    said = user.run("import", "keeper", desk.root, expect=1).stderr
    assert f"{INSIGHTS}, line 8: 03/10/2026 is ambiguous: it could be 2026-03-10 or 2026-10-03" in said
    assert f"{PENDING}, line 9: The status is 'perhaps'" in said
    assert "claude-config/behavior.md: It is not UTF-8" in said
    assert len(desk.stored()) == 7


def test_again_adds_nothing_after_a_resave_and_takes_in_an_edit(desk):
    desk.with_sample().import_all()
    before = desk.stored()
    for name in desk.files():
        desk.write(name, "\ufeff" + desk.read(name).replace("\n", "\r\n").replace("—", "-"))
    assert (desk.import_all().known, desk.stored()) == (10, before)

    desk.edit(INSIGHTS, "month end", "year end")
    desk.edit("billing-api/_summary.md", "cents", "pence")
    desk.import_all()
    assert len(desk.stored()) == 10
    assert [len(desk.found(word, "billing-api")) for word in ("month", "cents", "pence")] == [0, 0, 1]


def test_what_was_forgotten_stays_out(desk):
    desk.with_sample().import_all()
    for episode in desk.stored():
        desk.forget(episode["id"])
    desk.edit(INSIGHTS, "2026-03-10 14:02", "2026-03-11 14:02")
    assert (desk.import_all().forgotten, desk.stored()) == (10, [])


def test_tasks_keep_their_notes_and_what_was_done_here(desk):
    desk.with_sample().import_all()
    assert [note["text"][:12] for note in desk.board().details("pdf")["learned"]] == ["Font loading"]
    desk.board().start("round tax")
    desk.edit(PENDING, "- **Project**", "- **Status**: done\n- **Project**")
    desk.import_all()
    assert statuses(desk) == {
        "round-tax-per-line": "active",
        "split-pdf-rendering-phase-2": "pending",
        "drop-the-v1-export": "done",
    }


def test_only_the_first_active_task_is_active_and_odd_slugs_find_their_notes(desk):
    desk.write(PENDING, "## .NET upgrade!\n- **Status**: active\n\n## Задача\n- **Status**: active\n")
    desk.write("_tasks/-net-upgrade/notes.md", "## First — 2026-03-02 09:15")
    desk.write("_tasks/notes.md", "## Second — 2026-03-02 09:15")
    desk.import_all()
    assert statuses(desk) == {"net-upgrade": "active", "задача": "pending"}
    assert [desk.board().details(name)["learned"][0]["text"] for name in ("net", "задача")] == ["First", "Second"]


def test_one_project_under_two_folder_names(desk):
    billing = desk.project("billing-api")
    entry = "## Twice — 2026-03-02 09:15\n_(cwd: /gone/billing-api/src)_\n"
    desk.write(INSIGHTS, entry)
    desk.write("api/insights.md", f"{entry}## Untagged — 2026-03-03 09:15\n")
    desk.import_all()
    assert [(each["text"], each["project"]) for each in desk.stored()] == [
        ("Twice", billing.name),
        ("Untagged", billing.name),
    ]
    assert not importing.has_news(desk.folders, tree.read(desk.root))


def test_a_name_that_two_repositories_have_can_be_given_to_one(desk):
    desk.project("old/billing-api")
    wanted = desk.project("new/billing-api")
    desk.with_sample().import_all()
    assert desk.found("webhook", "old/billing-api") == desk.found("webhook", "new/billing-api") == []
    desk.import_all(**{"billing-api": wanted.name})
    desk.import_all()
    assert [len(desk.found("webhook", f"{age}/billing-api")) for age in ("old", "new")] == [0, 1]
    assert {project for task in desk.board().tasks() for project in task.projects} == {wanted.name}


@pytest.mark.parametrize(("is_imported", "lines"), [(False, 1), (True, 0)])
def test_setup_names_the_command_while_there_is_something_to_import(desk, capsys, is_imported, lines):
    import_keeper.offer(desk.folders, may_ask=False)
    desk.with_sample()
    if is_imported:
        desk.import_all()
    import_keeper.offer(desk.folders, may_ask=False)
    assert ["memstore import keeper" in line for line in capsys.readouterr().err.splitlines()] == [True] * lines


def test_no_file_of_the_layout_is_passed_over_in_silence(desk):
    for name in ("work/api/insights.md", "work/api/plan.md", "caf\udce9/insights.md", "web/Insights.MD", ".trash/a.md"):
        desk.write(name, "## Topic — 2026-03-02 09:15")
    desk.write("big/insights.md", "x" * (tree.MAX_BYTES + 1))
    outcome = desk.import_all()
    assert outcome.new == {"insight": 1}
    assert outcome.problems == [
        "big/insights.md: It is not a file of at most 20,000,000 bytes.",
        "caf?/insights.md: Its name is not UTF-8. Rename it.",
        "work/api/insights.md: Its folder is inside another, so it names no project. Move that to the top.",
    ]


@pytest.mark.slow
@fuzz(25)
@given(st.dictionaries(st.sampled_from([INSIGHTS, PENDING, "api/_summary.md", "_tasks/word/notes.md"]), texts))
def test_any_folder_is_imported_once_and_keeps_its_bytes(desk, contents):
    for folder in (desk.root, desk.folders.data):
        shutil.rmtree(folder, ignore_errors=True)
    desk.root.mkdir(parents=True)
    for name, text in contents.items():
        desk.write(name, f"## word\n{text}")
    theirs, new = desk.files(), desk.import_all().new
    before = desk.stored()
    assert new.total() == len(before)
    again = desk.import_all()
    assert (again.new, again.updated, desk.stored(), desk.files()) == ({}, 0, before, theirs)


def test_a_wrong_root_or_a_misspelt_folder_imports_nothing(desk):
    desk.with_sample()
    with pytest.raises(MemstoreError, match="ROOT is the folder that holds"):
        import_keeper.import_keeper(str(desk.root.parent))
    with pytest.raises(MemstoreError, match="no project called biling-api"):
        import_keeper.import_keeper(project=[f"biling-api={desk.home}"])
    assert desk.stored() == []
