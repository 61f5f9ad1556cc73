"""Turning a model on, on one machine and on a server."""

import os
import threading

import pytest

from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError
from setup_cli.memory import episodes, stores
from setup_cli.memory.llm import embedded, endpoint
from setup_cli.server import config, model_loop
from tests.agent import Agent, files_holding
from tests.backends.team.calls import ask, say
from tests.postgres import free_port

KEY = "quiet-test-key"


@pytest.mark.slow
def test_a_terminal_names_the_model_and_the_worker_uses_it(user, model, wait_until):
    setting = {"MEMSTORE_EXTRACT_GOAL_BLIND": "1", "OPENROUTER_API_KEY": "for-openrouter-only"}
    shown = [user.run("model", "set", "scripted", "--url", model.url, "--key-stdin", stdin=f"{KEY}\n", env=setting)]
    user.run("remember", "The ledger lives in the quokka schema")
    Agent(user, "claude").start()
    wait_until(lambda: embedded.state(paths.locate())["queued"] == 0)
    shown += [user.run("brief", ".", "--refresh"), user.run("model", "status")]
    assert "read by a model" in shown[1].stdout
    assert "In short: The ledger" in shown[1].stdout
    assert "2,000 of 200,000 tokens" in shown[2].stdout
    assert set(model.keys) == {f"Bearer {KEY}"}
    assert KEY not in str(shown)
    assert (user.data / "model.json").stat().st_mode & 0o777 == 0o600
    user.run("model", "off")
    assert files_holding(user.data, KEY) == []


def test_a_hooks_environment_names_no_model_and_turns_no_extraction_on(model, monkeypatch):
    folders = paths.locate()
    with stores.local(folders) as local:
        local.remember(episodes.statement("The ledger lives in the quokka schema", "app", source="test"))
    for name, value in {"MODEL": "x", "MODEL_URL": model.url, "MODEL_KEY": KEY, "EXTRACT_GOAL_BLIND": "1"}.items():
        monkeypatch.setenv(f"MEMSTORE_{name}", value)
    embedded.work_in_background(folders)
    assert embedded.state(folders) is None
    endpoint.record(folders, model.endpoint())
    embedded.work_in_background(folders)
    assert model.requests == []
    assert embedded.work_now(folders).done == 1
    assert model.keys == [None]


def test_openrouters_key_configures_nothing_and_goes_nowhere_else(monkeypatch):
    def loaded():
        return config.load(public_url="https://memstore.test", database="unused").model

    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    assert loaded() is None
    monkeypatch.setenv("MEMSTORE_MODEL", "some/model")
    assert loaded() == endpoint.Endpoint(endpoint.OPENROUTER, "some/model", KEY)
    monkeypatch.setenv("MEMSTORE_MODEL_URL", "http://localhost:11434/")
    assert loaded() == endpoint.Endpoint("http://localhost:11434/v1", "some/model", "")


@pytest.mark.parametrize(
    ("url", "key"),
    [("", ""), ("localhost:11434", ""), (f"https://me:{KEY}@models.test", ""), ("http://models.test/v1", KEY)],
)
def test_a_bad_endpoint_is_refused_without_showing_the_key(url, key):
    with pytest.raises(MemstoreError) as refusal:
        endpoint.named("some/model", url, 1, key)
    assert KEY not in str(refusal.value)


def test_a_server_summarises_for_each_reader_and_drops_what_a_teammate_forgets(
    start_server, database_location, model, monkeypatch, wait_until
):
    monkeypatch.setattr(model_loop, "REST_SECONDS", 0.05)
    server, _ = (start_server(database=database_location, model=model.endpoint()) for _ in range(2))
    author, reader = (server.person(f"{name}@example.com", "acme") for name in ("author", "reader"))
    say(server, author, "whispered in private")
    shared = say(server, author, "announced to the team", audience="team")

    def summary(who):
        return [point["text"] for point in ask(server, who, "brief", names=["app"]).json()["result"]["summary"]]

    wait_until(lambda: all([summary(author), summary(reader)]))
    assert (len(summary(author)), summary(reader)) == (2, ["In short: announced to the team"])
    ask(server, author, "forget", selection={"id": shared}).raise_for_status()
    assert "announced" not in str(server.db.execute("SELECT * FROM briefs"))


def test_three_peoples_extracted_facts_are_no_agreement_and_a_leavers_notes_are_not_sent(server, model):
    people = [server.person(f"person{number}@example.com", "acme") for number in range(4)]
    for person in people:
        said = episodes.statement("Answered: The ledger moved", "app", source="claude", kind="conversation")
        ask(server, person, "capture", episodes=[said]).raise_for_status()
    server.remove(people[3], "acme")
    server.db.execute("INSERT INTO policies VALUES ('acme', 'schema', ?)", ['[[extract]]\nsource="*"\ngoal="all"'])
    assert model_loop.work(server.state, model.endpoint(), threading.Event()).done == 3
    assert server.db.execute("SELECT audience FROM episodes WHERE kind <> 'conversation'") == [("me",)] * 3


def test_a_hooks_proxy_is_not_the_way_to_the_model(model, monkeypatch):
    folders = paths.locate()
    endpoint.record(folders, model.endpoint())
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    embedded.work_in_background(folders)
    assert "HTTPS_PROXY" not in os.environ


@pytest.mark.slow
def test_doctor_names_a_failing_model_and_a_purge_takes_its_key(user):
    nobody_there = f"http://127.0.0.1:{free_port()}/v1"
    setting = {"MEMSTORE_EXTRACT_GOAL_BLIND": "1"}
    user.run("model", "set", "gone", "--url", nobody_there, "--key-stdin", stdin=KEY, env=setting)
    user.run("remember", "The ledger lives in the quokka schema")
    user.run("model", "run", expect=1)
    [check] = [check for check in user.json("doctor", expect=1)["checks"] if check["id"] == "model"]
    assert check["status"] == "warn"
    user.run("uninstall", "--purge", "--yes")
    assert list(user.home.iterdir()) == []
