"""What an agent is told when it opens a file."""

import json
import subprocess
import sys

import pytest

from setup_cli.base import paths, projects
from setup_cli.memory import episodes, sqlite
from setup_cli.memory.code_files import mentions
from setup_cli.memory.model import GENERAL, Selection
from setup_cli.service.open_memory import open_memory
from setup_cli.state import file_index
from tests.agent import Agent, context_of
from tests.quick_agent import QuickAgent
from tests.support import git

pytestmark = pytest.mark.usefixtures("workers_started")

FROZEN = "db/snapshot.sql is a frozen copy: changes go in a migration"


def memory_of(folder):
    folders = paths.locate()
    here = projects.at(folders, str(folder))
    return open_memory(folders, here, print), here


def remember(folder, text, kind="decision", **fields):
    memory, here = memory_of(folder)
    statement = episodes.statement(text, here.name, source="terminal", kind=kind, origin=here.origin())
    return memory.remember(statement | fields)["statement"]["id"]


def add(repo, *names):
    for name in names:
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(f"{name}\n")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Add files")


def at_work(user, host="claude", folder=None):
    agent = QuickAgent(user, host, folder)
    agent.opening()
    return agent


def call(agent, tool, arguments, **fields):
    names = ("toolName", "toolArgs") if agent.host == "copilot" else ("tool_name", "tool_input")
    reply = agent.fire("tool", **dict(zip(names, (tool, arguments), strict=True)), **fields)
    assert agent.faults == []
    return context_of(reply)


def read(agent, name):
    return call(agent, "Read", {"file_path": str(agent.folder / name)})


@pytest.fixture
def frozen(user):
    add(user.repo, "db/snapshot.sql", "db/other.sql", "old/db/snapshot.sql")
    return remember(user.repo, FROZEN)


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("claude", "Read", {"file_path": "REPO/db/snapshot.sql"}),
        ("claude", "Edit", {"file_path": "REPO/db/snapshot.sql"}),
        ("gemini", "read_file", {"file_path": "db/snapshot.sql"}),
        ("gemini", "read_many_files", {"include": ["db/other.sql", "db/snapshot.sql"]}),
        ("gemini", "run_shell_command", {"command": "cat snapshot.sql", "dir_path": "db"}),
        ("cursor", "Read", {"path": "REPO/db/snapshot.sql"}),
        ("copilot", "view", {"path": "REPO/db/snapshot.sql"}),
        ("copilot", "apply_patch", "*** Begin Patch\n*** Update File: db/snapshot.sql\n*** End Patch"),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Update File: db/snapshot.sql\n*** End Patch"}),
        ("codex", "Bash", {"command": "sed -n '1,20p' db/snapshot.sql"}),
        ("codex", "Bash", {"command": "ls && nl -ba ./db/snapshot.sql|head"}),
        ("codex", "Bash", {"command": 'cd db; rg -n "a|b; c" "snapshot.sql"'}),
        ("codex", "Bash", {"command": "bash -lc 'echo x >>db/snapshot.sql'"}),
    ],
)
def test_a_file_brings_its_decision_once(user, frozen, host, tool, arguments):
    agent, arguments = at_work(user, host), json.loads(json.dumps(arguments).replace("REPO", str(user.repo)))
    fields = {"tool_response": "Success."} if host == "codex" else {}
    told = call(agent, tool, arguments, **fields)
    assert "About db/snapshot.sql:" in told
    assert FROZEN in told
    assert call(agent, tool, arguments, **fields) == ""


@pytest.mark.parametrize("host", ["vscode", "windsurf"])
def test_editors_that_run_another_agents_hooks_are_told_too(user, frozen, host, monkeypatch):
    from setup_cli import hosts
    from setup_cli.hook import responder
    from setup_cli.hook.faults import Faults

    monkeypatch.setenv("DEVIN_PROJECT_DIR", str(user.repo))
    for name in ("SessionStart", "PostToolUse"):
        payload = {"hook_event_name": name, "session_id": "s", "cwd": str(user.repo)}
        event = hosts.named(host).events.parse(payload | {"tool_input": {"filePath": "db/snapshot.sql"}}, None)
        told = responder.respond(paths.locate(), hosts.named(host), event, Faults()).context
    assert FROZEN in told


@pytest.mark.parametrize(
    "arguments",
    [
        {"file_path": "db/other.sql"},
        {"path": "db"},
        {"command": "ls db/snapshot.sql"},
        {"command": "git commit -m 'cat db/snapshot.sql'"},
        {"command": "cat 'unclosed \0"},
        {"file_path": "a\0b", "paths": [7, None, "\ud800"], "cwd": "~\0"},
        {"file_path": "x/" * 2_000},
    ],
)
def test_any_other_call_opens_no_store(user, frozen, monkeypatch, arguments):
    agent = at_work(user)
    agent.fire("tool", tool_input={"command": "make"})  # This one asks for advice.
    monkeypatch.setattr(sqlite, "open_for_hook", None)
    assert call(agent, "Tool", arguments) == ""


def test_reading_another_file_imports_nothing_heavy(user, frozen):
    agent = at_work(user)
    stdin = json.dumps(agent.payload("PostToolUse", tool_input={"file_path": str(user.repo / "db/other.sql")}))
    command = [sys.executable, "-X", "importtime", user.program, "hook", "--harness", "claude"]
    report = subprocess.run(command, input=stdin, env=user.env, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "setup_cli.state.file_index" in imported
    assert not imported & {"sqlite3", "subprocess", "setup_cli.base.settings", "setup_cli.base.projects"}


def test_it_is_told_again_after_compaction_and_not_if_the_prompt_recalled_it(user, frozen):
    agent = at_work(user)
    assert FROZEN in agent.ask("Is the db snapshot a frozen copy, or do changes go in a migration?")
    assert read(agent, "db/snapshot.sql") == ""
    agent.fire("compact")
    assert FROZEN in read(agent, "db/snapshot.sql")


def test_a_decision_made_meanwhile_reaches_the_conversation(user, frozen):
    agent = at_work(user)
    read(agent, "db/snapshot.sql")
    remember(user.repo, "The auditors sign db/snapshot.sql each quarter")
    told = read(agent, "db/snapshot.sql")
    assert "auditors" in told
    assert FROZEN not in told


def test_turns_and_replaced_statements_are_left_out(user, frozen):
    QuickAgent(user, "codex").turn("What is in db/snapshot.sql?", "db/snapshot.sql has forty tables.")
    remember(user.repo, "db/snapshot.sql is regenerated nightly", replaces=frozen)
    user.run("flush")
    agent = at_work(user)
    told = read(agent, "db/snapshot.sql")
    assert "nightly" in told
    assert "frozen" not in told
    assert "forty" not in told


@pytest.mark.parametrize(
    ("text", "told", "untold"),
    [
        (FROZEN, "db/snapshot.sql", "old/db/snapshot.sql"),
        ("See `rates.py`: it rounds down.", "src/billing/rates.py", "src/billing/index.ts"),
        ("billing\\index.ts is generated", "src/billing/index.ts", "src/cart/index.ts"),
        ("index.ts and rates.py are generated", "src/billing/rates.py", "src/cart/index.ts"),
        ("Amounts under src/billing are in cents", "src/billing/index.ts", "src/cart/index.ts"),
        ("The billing folder counts in cents, unlike src/", "src/billing/rates.py", "src/cart/index.ts"),
        ("src/cart/ is ours, and so is vendor/", "src/cart/index.ts", "vendor/0.c"),
        ("The Makefile is generated", "Makefile", "db/snapshot.sql"),
        ("不要修改rates.py文件", "src/billing/rates.py", "Makefile"),
        ('"docs/user guide.md" is translated', "docs/user guide.md", "Makefile"),
        ("REPO/src/cart/index.ts:12 hides a timer", "src/cart/index.ts", "src/billing/index.ts"),
    ],
)
def test_how_a_memory_names_a_file(user, text, told, untold):
    add(user.repo, "db/snapshot.sql", "old/db/snapshot.sql", "Makefile", "docs/user guide.md")
    add(user.repo, "src/billing/rates.py", "src/billing/index.ts", "src/cart/index.ts")
    add(user.repo, *(f"vendor/{number}.c" for number in range(30)))
    key, agent = remember(user.repo, text.replace("REPO", str(user.repo))), at_work(user)
    assert read(agent, untold) == ""
    assert key in read(agent, told)


def test_names_are_told_apart_outside_git(user, tmp_path):
    for name in ("a/index.ts", "b/index.ts", "b/rates.py"):
        (tmp_path / "plain" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "plain" / name).touch()
    key = remember(tmp_path / "plain", "index.ts and rates.py are generated")
    agent = at_work(user, folder=tmp_path / "plain")
    assert read(agent, "a/index.ts") == ""
    assert key in read(agent, "b/rates.py")


def test_a_name_said_in_a_folder_means_the_file_there(user):
    add(user.repo, "index.ts", "web/index.ts", "web/deep/page.ts")
    key = remember(user.repo / "web", "index.ts is generated")
    confined = remember(user.repo, "Indent by two spaces", applies_in="web/deep")
    agent = at_work(user)
    assert read(agent, "index.ts") == ""
    assert key in read(agent, "web/index.ts")
    assert confined in read(agent, "web/deep/page.ts")


def test_worktrees_subfolders_and_links(user, frozen, tmp_path):
    git(user.repo, "worktree", "add", tmp_path / "hotfix")
    git(user.repo, "worktree", "add", ".agent/trees/one")
    (tmp_path / "link").symlink_to(user.repo)
    assert FROZEN in read(at_work(user, folder=tmp_path / "hotfix" / "db"), "snapshot.sql")
    assert FROZEN in read(at_work(user), ".agent/trees/one/db/snapshot.sql")
    assert FROZEN in read(at_work(user, folder=tmp_path / "link"), "db/snapshot.sql")


def test_another_project_hears_only_what_is_general(user, frozen, tmp_path):
    (tmp_path / "other").mkdir()
    remember(user.repo, "~/.zshrc is written by a script", project=GENERAL)
    agent = at_work(user, folder=tmp_path / "other")
    assert read(agent, "db/snapshot.sql") == ""
    assert read(agent, user.repo / "db/snapshot.sql") == ""
    assert "written by a script" in read(agent, user.home / ".zshrc")


def test_it_is_a_few_lines_and_decisions_come_first(user, frozen):
    for number in range(5):
        remember(user.repo, f"{'Some background. ' * 30}Point {number} on db/snapshot.sql. {'More. ' * 60}", "note")
    remember(user.repo, " ".join(["db/snapshot.sql", *(f"tour{number}.py" for number in range(9))]), "note")
    lines = read(at_work(user), "db/snapshot.sql").splitlines()[2:-1]
    assert len(lines) == 3
    assert FROZEN in lines[0]
    assert "Point 4 on db/snapshot.sql" in lines[1]
    assert max(map(len, lines)) < 400


@pytest.mark.parametrize("setting", ["off", "first"])
def test_the_recall_setting_holds(user, frozen, monkeypatch, setting):
    monkeypatch.setenv("MEMSTORE_RECALL", setting)
    assert read(at_work(user), "db/snapshot.sql") == ""


def test_the_index_follows_the_store_and_mends_itself(user, frozen):
    def ids():
        content = (user.data / "code-files" / "index").read_bytes().partition(b"\n")[2]
        assert b"snapshot" not in content
        return {content[at + 8 : at + 16].hex() for at in range(0, len(content), file_index.ENTRY_BYTES)}

    (user.data / "code-files" / "index").write_bytes(b"[garbage\n" * 9)
    assert read(at_work(user), "db/other.sql") == ""
    other = remember(user.repo, "db/other.sql is scratch")
    assert ids() == {frozen, other}
    memory_of(user.repo)[0].forget(Selection(id=frozen))
    assert ids() == {other}


@pytest.mark.slow
def test_a_teammates_decision_comes_from_the_copy(member, teammate):
    add(member.repo, "db/snapshot.sql")
    teammate.run("remember", FROZEN, "--kind", "decision", "--for", "team")
    member.run("flush")
    agent = Agent(member, "claude")
    agent.opening()
    reply = agent.fire("tool", tool_name="Read", tool_input={"file_path": str(member.repo / "db/snapshot.sql")})
    assert "team decision" in context_of(reply)
    assert FROZEN in context_of(reply)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See [the guide](docs/a.md), **b.py** and (c.rs).", ["docs/a.md", "b.py", "c.rs"]),
        ("tests/a.py::test_b fails; a.py#L3's fine", ["tests/a.py", "a.py"]),
        ("gen/**/*.ts, ./.env and app/(shop)/[id]/page.tsx", ["gen/", ".env", "app/(shop)/[id]/page.tsx"]),
        ("C:\\work\\a.py:3", ["C:/work/a.py"]),
        ("docs/设计.md は古い", ["docs/设计.md", ".md"]),
        ("Version 1.2.3... of https://example.com/a.py is a file. src/ / ../../x/../y", []),
    ],
)
def test_what_counts_as_a_path(text, found):
    assert mentions.named_in(text) == found
