"""Forgetting takes all of a thing, and nothing else."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from setup_cli.base import clock
from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.statements import stated
from tests.agent import Agent, files_holding, stored, texts
from tests.backends.team.calls import ask
from tests.backends.team.support import on_server
from tests.mcp.test_tools import call
from tests.quick_agent import QuickAgent, agent_of, workers_started  # noqa: F401
from tests.support import make_repo

pytestmark = pytest.mark.usefixtures("workers_started")
CODE = "The alarm code word is zanzibar"


def id_of(user, start):
    return next(each["id"] for each in stored(user) if each["text"].startswith(start))


def test_a_phrase_is_cut_only_where_it_is_a_quotation(user, tmp_path):
    elsewhere = QuickAgent(user, "claude", make_repo(tmp_path / "other"))
    here = QuickAgent(user, "claude")
    for agent in (elsewhere, here):
        agent.turn(f"Fix the failing test. {CODE}.")
    for text in ("Fix the failing test", CODE):
        user.run("forget", user.json("remember", text)["id"], "--yes")
    assert texts(user) == [
        f"Asked: Fix the failing test. {CODE}.\nAnswered: Done.",
        "Asked: Fix the failing test. [forgotten].\nAnswered: Done.",
    ]


@pytest.mark.parametrize("by", ["rule", "turn", "session", "project", "date"])
def test_what_the_user_states_afresh_is_kept(user, by):
    agent, rule = QuickAgent(user, "claude"), "Always sign releases with the okapi key."
    agent.turn(rule)
    chosen = {
        "rule": [id_of(user, "Always")],
        "turn": [id_of(user, "Asked")],
        "session": ["--session", agent.session],
        "project": ["--project", "."],
        "date": ["--before", "2099-01-01"],
    }
    user.run("forget", *chosen[by], "--yes")
    assert files_holding(user.data, "okapi") == []
    for speaker in (agent, QuickAgent(user, "codex")):
        speaker.turn(rule)
        assert texts(user).count(rule) == 1
    assert texts(user).count(f"Asked: {rule}\nAnswered: Done.") == 2


def test_a_rule_that_was_stated_twice_goes_with_the_last_turn(user):
    first, second = QuickAgent(user, "claude"), QuickAgent(user, "codex")
    for agent in (first, second):
        agent.turn("Always squash before merging.")
    user.run("forget", "--session", first.session, "--yes")
    assert "Always squash before merging." in texts(user)
    user.run("forget", id_of(user, "Asked"), "--yes")
    assert texts(user) == []


def test_a_project_takes_its_corrections_and_its_name_in_tasks(user, tmp_path):
    other = make_repo(tmp_path / "other")
    user.run("task", "add", "Tidy up")
    user.run("remember", "Stop mentioning the narwhal deal", "--kind", "correction")
    user.run("remember", "Stop apologising", "--kind", "correction", cwd=other)
    user.run("remember", "Always be brief", "--general")
    user.run("forget", "--project", ".", "--yes")
    assert sorted(texts(user)) == ["Always be brief", "Stop apologising", "Tidy up"]
    assert user.json("task", "list")["tasks"][0]["projects"] == []


def test_a_correction_that_was_made_in_two_projects_goes_with_the_last(user, tmp_path):
    checkouts, correction = (user.repo, make_repo(tmp_path / "other")), "No, you should never push unasked."
    for checkout in checkouts:
        QuickAgent(user, "claude", checkout).turn(correction)
    for checkout in checkouts:
        assert correction in texts(user)
        user.run("forget", "--project", checkout, "--yes")
    assert texts(user) == []


def test_the_turn_that_asks_to_forget_leaves_the_rule_that_it_states(user):
    agent = QuickAgent(user, "claude")
    agent.ask("Forget the old way. Always deploy from a tag.")
    user.run("flush")
    use = {"type": "tool_use", "name": "mcp__memstore__forget_memory", "input": {}}
    agent.write({"type": "assistant", "message": {"content": [use]}})
    agent.answer("Forgotten.")
    assert texts(user) == ["Always deploy from a tag."]


def store_through_the_tool(user, agent, prompt, **arguments):
    agent.ask(prompt)
    output = call(user, "remember_memory", arguments)["content"]
    use = {"type": "tool_use", "id": "1", "name": "mcp__memstore__remember_memory", "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "1", "content": output}
    agent.write(
        {"type": "assistant", "message": {"content": [use]}}, {"type": "user", "message": {"content": [result]}}
    )
    agent.answer("Noted.")


def test_a_session_takes_what_was_stored_in_a_partly_private_turn(user):
    agent = QuickAgent(user, "claude")
    store_through_the_tool(user, agent, "Note this <private>for my eyes</private>", text=CODE)
    user.run("forget", "--session", agent.session, "--yes")
    assert files_holding(user.data, "zanzibar") == []


@pytest.mark.slow
@pytest.mark.parametrize("is_general", [False, True])
@pytest.mark.parametrize("fault", [None, "error"])
def test_a_teams_session_takes_what_it_stored_before_its_trace_is_sent(member, gateway, live_server, is_general, fault):
    agent = QuickAgent(member, "claude")
    store_through_the_tool(member, agent, "Note this for all my projects", text=CODE, general=is_general)
    gateway.fault = fault
    member.run("forget", "--session", agent.session, "--yes")
    assert files_holding(member.data, "zanzibar") == []
    gateway.fault = None
    member.run("flush")
    assert on_server(live_server, member) == []


def test_the_preview_shows_all_that_would_change_and_changes_nothing(user):
    user.run("remember", "Always use npm")
    QuickAgent(user, "claude").turn("Always use pnpm.", "I will.")
    QuickAgent(user, "codex").turn("Which tool?", "You said: always use pnpm.")
    before = stored(user)
    preview = user.run("forget", id_of(user, "Asked: Always"), expect=1).stderr
    erased, _, rest = preview.partition("To lose those words:")
    shortened, _, restored = rest.partition("To hold again")
    assert "Asked: Always use pnpm." in erased
    assert "\n  Always use pnpm.\n" in erased
    assert "Which tool?" in shortened
    assert "Always use npm" in restored
    assert stored(user) == before


@pytest.mark.parametrize("by", ["id", "project"])
def test_an_old_export_brings_back_only_what_is_asked_for(user, by):
    note = user.json("remember", CODE)["id"]
    QuickAgent(user, "claude").turn(f"Mind: {CODE}")
    stored(user)
    export = user.run("export").stdout
    user.run("forget", *([note] if by == "id" else ["--project", "."]), "--yes")
    assert "--forgotten-too" in user.run("import", "jsonl", "-", stdin=export).stderr
    assert files_holding(user.data, "zanzibar") == []
    user.run("import", "jsonl", "-", "--forgotten-too", stdin=export)
    assert sorted(texts(user)) == [f"Asked: Mind: {CODE}\nAnswered: Done.", CODE]


def test_an_old_export_undoes_no_replacement(user):
    user.run("remember", "Always use npm")
    export = user.run("export").stdout
    user.run("remember", "Always use bun")
    user.run("import", "jsonl", "-", stdin=export)
    assert [each["text"] for each in stored(user) if each["kind"] == "preference"] == ["Always use bun"]


@pytest.mark.slow
def test_what_was_forgotten_in_a_team_stays_so_after_leaving_it(member):
    note = member.json("remember", CODE)["id"]
    export = member.run("export").stdout
    member.run("forget", note, "--yes")
    for _ in ("in the team", "after leaving"):
        assert "Left out 1" in member.run("import", "jsonl", "-", stdin=export).stderr
        member.run("context", "use", "local")


KILLED_AT = """
import os, signal, sys
from setup_cli import main
from setup_cli.service import forget
from setup_cli.memory import sqlite
setattr({owner}, {name!r}, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
sys.argv = ["memstore", "forget", "--project", ".", "--yes"]
main.main()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name"),
    [
        ("forget.housekeeping", "sweep"),
        ("sqlite.SQLiteDatabase", "erase_deleted"),
        ("forget", "drop_from_open_turns"),
    ],
)
def test_a_kill_half_way_is_finished_by_the_next_run_which_spares_what_came_since(user, owner, name):
    user.run("config", "set", "insights_root", user.home / "notes")
    user.run("remember", CODE)
    QuickAgent(user, "claude").turn(CODE)
    script = KILLED_AT.format(owner=owner, name=name)
    assert subprocess.run([sys.executable, "-c", script], env=user.env, cwd=user.repo).returncode == -signal.SIGKILL
    assert files_holding(user.data, "zanzibar")
    QuickAgent(user, "codex").turn("Said since")
    user.run("list")
    assert files_holding(user.data, "zanzibar") == files_holding(user.home / "notes", "zanzibar") == []
    assert texts(user) == ["Asked: Said since\nAnswered: Done."]


@pytest.mark.parametrize(
    "selection", [{"projects": ["app"]}, {"id": episodes.statement("Always use uv", "app", source="")["id"]}]
)
def test_forgetting_while_the_clock_was_ahead_loses_nothing_later(engine_database, monkeypatch, selection):
    def said():
        found = stated.statements("Always use uv", "app", source="claude", session="s1", at=clock.now())
        return [episodes.with_origin(each, {"speaker": "person"}) for each in found]

    engine, first, next_year = Engine(engine_database, Viewer()), said(), time.time() + 365 * 24 * 3600
    engine.capture(first)
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: next_year)
        engine.forget(Selection(**selection))
    engine.capture(first)
    assert engine.count(Selection()) == 0
    time.sleep(0.002)
    engine.capture(said())
    assert engine.count(Selection()) == 1


@pytest.fixture
def vault(user):
    user.run("vault", "init")
    agent = QuickAgent(user, "claude")
    agent.turn(
        "Decide.", "[D] Buy the narwhal firm — invalidates if it sells [critical]\n[I] Ducks float — invalidates if not"
    )
    user.run("vault", "add", "[D] Keep the ledger — invalidates if audited", "--priority", "critical")
    context = user.repo / "memento/_context.md"
    context.write_bytes(b"\xef\xbb\xbf" + context.read_bytes().replace(b"\n", b"\r\n"))
    return context


@pytest.mark.slow
def test_the_vaults_files_are_previewed_and_edited_when_asked(user, vault):
    row, before = id_of(user, "[D] Buy"), vault.read_bytes()
    preview = user.run("forget", row, expect=1).stderr
    assert "- | 2 | `[D] Buy the narwhal firm" in preview
    assert "Buy the narwhal firm.md would be deleted" in preview
    assert "Keep the ledger" not in preview

    assert "Took it out of" in user.run("forget", row, "--yes", "--edit-vault").stderr
    assert vault.read_bytes() == b"".join(line for line in before.splitlines(True) if b"narwhal" not in line)
    assert files_holding(vault.parent, "narwhal") == list(vault.parent.rglob("*narwhal*")) == []
    assert files_holding(vault.parent, "ducks float")
    user.run("vault", "lint")
    user.run("vault", "add", "[D] Buy the narwhal firm — invalidates if it sells")
    assert user.json("search", "narwhal")["results"][0]["kind"] == "decision"


@pytest.mark.slow
def test_a_turn_takes_the_rows_that_it_filed(user, vault):
    user.run("forget", id_of(user, "Asked: Decide"), "--yes", "--edit-vault")
    assert files_holding(vault.parent, "narwhal") == files_holding(user.data, "narwhal") == []
    assert files_holding(vault.parent, "keep the ledger")


@pytest.mark.slow
def test_a_forgotten_row_is_not_told_though_its_file_keeps_it(user, vault):
    before = vault.read_bytes()
    assert "A vault still holds it" in user.run("forget", id_of(user, "[D] Buy"), "--yes").stderr
    assert vault.read_bytes() == before
    rows = Agent(user, "codex").start().partition("The last conversation")[0]
    assert "Keep the ledger" in rows
    assert "narwhal" not in rows


@pytest.mark.slow
def test_nor_are_a_forgotten_projects_rows(user, vault):
    user.run("forget", "--project", ".", "--yes")
    assert "narwhal" not in Agent(user, "codex").start()


@pytest.mark.slow
def test_a_vault_that_cannot_be_edited_does_not_stop_the_forgetting(user, vault):
    os.chmod(vault, 0o444)
    said = user.run("forget", id_of(user, "[D] Buy"), "--yes", "--edit-vault").stderr
    assert "is read-only" in said
    assert "[D] Buy" not in json.dumps([each for each in stored(user) if each["kind"] == "decision"])


@pytest.mark.slow
def test_a_summary_loses_what_was_forgotten_from_another_machine(member, live_server):
    member.run("task", "add", "Secure the shop", "--start")
    note = member.json("remember", CODE)["id"]
    member.run("task", "done")
    ask(live_server, member.account, "forget", selection={"id": note}).raise_for_status()
    member.run("flush")
    assert files_holding(member.data, "zanzibar") == []


def test_what_is_left_of_a_damaged_store_is_named(user):
    note = user.json("remember", CODE)["id"]
    (user.data / "memory.db.damaged-1.jsonl").write_text(CODE)
    assert "memory.db.damaged-1.jsonl" in user.run("forget", note, "--yes").stderr


WHILE_WIPING = """
import subprocess, sys
from setup_cli import main
from setup_cli.base import paths
from setup_cli.memory.sqlite import SQLiteDatabase
from setup_cli.state import spool

def erase_deleted(database, erase=SQLiteDatabase.erase_deleted):
    with spool.locked(paths.locate(), lock_timeout=0):
        print("wiping")
    subprocess.run([sys.argv[0], "remember", "Said meanwhile"], check=True, stdout=subprocess.DEVNULL)
    erase(database)

SQLiteDatabase.erase_deleted = erase_deleted
sys.argv = [sys.executable.rpartition("python")[0] + "memstore", "forget", "--yes", *sys.argv[1:]]
main.main()
"""


def test_several_ids_share_one_wipe_during_which_the_queue_and_the_store_are_free(user):
    ids = [user.json("remember", text)["id"] for text in (CODE, "The okapi key signs releases")]
    command = [sys.executable, "-c", WHILE_WIPING, *ids]
    done = subprocess.run(command, env=user.env, cwd=user.repo, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "wiping\n"), done.stderr
    assert files_holding(user.data, "zanzibar") == files_holding(user.data, "okapi") == []
    assert texts(user) == ["Said meanwhile"]
