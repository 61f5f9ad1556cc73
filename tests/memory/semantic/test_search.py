"""What a search finds by meaning, and what becomes of the vectors. The model is a toy; test_real_model.py has one."""

import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from setup_cli.base import paths, projects
from setup_cli.base.settings import config_file
from setup_cli.memory import episodes, notes, sqlite, stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import CONVERSATION, GENERAL, Selection, Viewer
from setup_cli.memory.reading import Reader
from setup_cli.memory.semantic import model_files, search
from setup_cli.memory.semantic.embedder import Embedder
from setup_cli.memory.sqlite import migrations
from setup_cli.service import meaning
from setup_cli.service.open_memory import open_memory
from setup_cli.state import spool
from tests.agent import Agent
from tests.memory.semantic.support import CAR, DOCTOR, SYNONYMS, files_with, found, make_model, vectors_in


def remember(folders, *texts, project=GENERAL, **fields):
    with stores.local(folders) as local:
        statements = [episodes.statement(text, project, source="terminal") | fields for text in texts]
        return [local.remember(each)["statement"]["id"] for each in statements]


def searched(folders, query, names=(GENERAL,), notify=pytest.fail, limit=10):
    return [each["text"] for each in open_memory(folders, projects.NONE, notify).search(query, names, limit)]


def test_other_words_find_a_memory_and_unrelated_ones_find_nothing(folders):
    remember(folders, CAR, DOCTOR)
    assert meaning.catch_up(folders) == 2
    assert meaning.catch_up(folders) == 0
    assert searched(folders, "automobile") == [CAR]
    assert searched(folders, "couch") == searched(folders, "wholly unknown words") == []


def test_what_was_just_remembered_is_found_before_it_has_a_vector(folders):
    remember(folders, CAR)
    assert searched(folders, "automobile") == [CAR]
    assert vectors_in(folders.database) == {}


def test_meaning_outranks_a_stray_word_and_keeps_to_the_limit(folders):
    remember(folders, CAR, stray := "Yellow folders hold invoices")
    assert searched(folders, "yellow automobile location") == [CAR, stray]
    assert searched(folders, "yellow automobile location", limit=1) == [CAR]


def test_a_number_is_looked_up_and_not_guessed(folders):
    remember(folders, "The film 12 is cut")
    assert searched(folders, "movie") and not searched(folders, "movie 14")


def test_other_projects_and_replaced_statements_stay_out(folders):
    [older] = remember(folders, CAR)
    remember(folders, DOCTOR, project="example.com/other")
    meaning.catch_up(folders)
    remember(folders, "We walk now", replaces=older)
    assert searched(folders, "automobile") == searched(folders, "physician") == []
    assert searched(folders, "physician", names=None) == [DOCTOR]
    meaning.catch_up(folders)
    assert CAR not in vectors_in(folders.database)


def test_a_turn_comes_with_the_objection_that_followed_it(folders):
    said = [("Where is it?", CAR), ("No, that's wrong. It is in the garage", "Noted.")]
    with stores.local(folders) as local:
        for number, (asked, answer) in enumerate(said):
            text, at = notes.write(asked, answer, is_finished=True, files=[]), f"2026-01-01T00:0{number}:00Z"
            local.put([episodes.new(f"{number:016x}", text, CONVERSATION, GENERAL, source="x", session="s", at=at)])
    [turn] = open_memory(folders, projects.NONE, pytest.fail).search("automobile", [GENERAL], 5)
    assert CAR in turn["text"] and "garage" in turn["followed_by"]


def test_another_persons_private_memory_is_not_found(folders, model):
    database = sqlite.open_empty()
    Engine(database, Viewer("acme", "first")).remember(episodes.statement(CAR, GENERAL, source="terminal"))
    embedder = Embedder(model_files.find(folders, str(model)))

    def seen_by(person):
        source = search.Source(Reader(database, Viewer("acme", person)))
        return len(search.with_meaning(embedder, [source], "automobile", None, 10, []))

    assert (seen_by("first"), seen_by("second")) == (1, 0)


def test_a_broken_model_is_only_noticed_where_keywords_find_little(folders, model):
    remember(folders, CAR)
    (model / "onnx" / "model.onnx").write_bytes(b"not a model")
    assert searched(folders, "parked office") == [CAR]
    notices = []
    assert searched(folders, "parked automobile location", notify=notices.append) == [CAR]
    assert len(notices) == 1 and "keywords only" in notices[0]


def test_forgetting_erases_the_vectors_bytes(folders):
    car, _ = remember(folders, CAR, DOCTOR)
    meaning.catch_up(folders)
    vector = vectors_in(folders.database)[CAR]
    assert files_with(Path(folders.data), vector)
    with closing(sqlite.open_for_writing(folders.database)):  # Or closing the store would empty its log.
        open_memory(folders, projects.NONE, pytest.fail).forget(Selection(id=car))
        assert not files_with(Path(folders.data), vector)
    assert list(vectors_in(folders.database)) == [DOCTOR]


def while_computing(monkeypatch, action):
    compute = Embedder.vector

    def vector(embedder, text):
        if text == CAR:
            action()
        return compute(embedder, text)

    monkeypatch.setattr(Embedder, "vector", vector)


def test_nothing_is_locked_while_computing_and_what_is_forgotten_meanwhile_gets_no_vector(folders, monkeypatch):
    car, _ = remember(folders, CAR, DOCTOR)

    def forget():
        with spool.locked(folders, lock_timeout=0), closing(sqlite.open_for_writing(folders.database, 0)) as database:
            Engine(database, Viewer()).forget(Selection(id=car))

    while_computing(monkeypatch, forget)
    meaning.work_in_background(folders)
    assert list(vectors_in(folders.database)) == [DOCTOR]


def test_the_worker_stops_when_its_time_is_up_or_the_setting_changes(folders, monkeypatch):
    remember(folders, CAR, *(f"Note {number}" for number in range(40)))
    assert meaning.catch_up(folders, seconds=0) == 0
    while_computing(monkeypatch, lambda: config_file.write(folders.config_file, "semantic", "off"))
    assert 0 < meaning.catch_up(folders) < 41
    meaning.work_in_background(folders)
    assert vectors_in(folders.database) == {}


def test_another_model_in_the_same_folder_replaces_the_vectors(folders, model):
    remember(folders, CAR, *(f"Note {number}" for number in range(20)))
    meaning.catch_up(folders)
    before = vectors_in(folders.database)[CAR]
    make_model(model, ("couch", *SYNONYMS[:2]))
    assert searched(folders, "couch") == []  # It now has the vector that "car" had.
    assert meaning.catch_up(folders) == 21
    assert searched(folders, "automobile") == [CAR]
    assert not files_with(Path(folders.data), before)


def test_a_typo_in_the_setting_does_not_cost_the_vectors(folders):
    remember(folders, CAR)
    meaning.catch_up(folders)
    config_file.write(folders.config_file, "semantic", "onn")
    meaning.work_in_background(folders)
    assert list(vectors_in(folders.database)) == [CAR]


def test_a_store_that_is_read_through_the_views_is_searched(folders, model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", migrations.STEPS[:2])
        with closing(sqlite.open_for_writing(folders.database)) as old:
            row = "1, '', '', 'a', 'me', ?, 'note', 'terminal', '', '2026-01-01T00:00:00Z', 3, ?"
            old.execute(f"INSERT INTO episodes VALUES ({row})", [GENERAL, CAR])
    embedder = Embedder(model_files.find(folders, str(model)))
    with closing(sqlite.open_for_hook(folders.database)) as database:
        [only] = search.with_meaning(embedder, [search.Source(Reader(database, Viewer()))], "automobile", None, 5, [])
        assert (only["text"], database.version()) == (CAR, 2)


@pytest.mark.slow
def test_the_worker_makes_a_turns_vector_and_an_agents_search_finds_it(user, folders, wait_until):
    remember(folders, DOCTOR)
    agent = Agent(user, "claude")
    agent.ask("Where did we leave it?")
    user.run("hook", "--harness", "claude", stdin=json.dumps(agent.payload("Stop", last_assistant_message=CAR)))
    wait_until(lambda: any(CAR in text for text in vectors_in(folders.database)))
    arguments = {"name": "search_memory", "arguments": {"query": "automobile"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": arguments}
    done = user.run("mcp", stdin=json.dumps(call) + "\n")
    assert CAR in done.stdout and DOCTOR not in done.stdout


@pytest.mark.slow
def test_no_hook_and_no_search_that_keywords_answer_imports_the_libraries(user, folders):
    remember(folders, CAR)
    agent = Agent(user, "claude")

    def imported(*arguments, stdin=""):
        command = [sys.executable, "-X", "importtime", "-c", "from setup_cli.main import main; main()", *arguments]
        report = subprocess.run(command, input=stdin, env=user.env, capture_output=True, text=True).stderr
        return {line.rpartition("|")[2].strip() for line in report.splitlines()}

    libraries = {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"}
    assert imported("search", "automobile") & libraries == libraries - {"huggingface_hub"}
    assert not imported("search", "parked") & libraries
    for event in ("SessionStart-resume", "UserPromptSubmit", "PostToolUse"):
        names = imported("hook", "--harness", "claude", stdin=json.dumps(agent.payload(event, prompt="automobile")))
        assert "setup_cli.hook.answer" in names
        assert not names & {*libraries, "setup_cli.memory.semantic"}


@pytest.mark.slow
def test_a_team_is_searched_through_the_copy_as_far_as_the_server_agrees(member, teammate, model):
    published = teammate.run("remember", "--for", "team", CAR).stdout.strip()
    teammate.run("remember", DOCTOR)
    member.run("flush")
    member.run("config", "set", "semantic", model)
    [copy] = Path(paths.locate().data).rglob("copy.db")
    vector = vectors_in(copy)[CAR]
    assert (found(member, "automobile"), found(member, "physician")) == ([CAR], [])

    teammate.run("forget", published, "--yes")
    assert found(member, "automobile") == []
    member.run("flush")
    assert not files_with(member.data, vector)
