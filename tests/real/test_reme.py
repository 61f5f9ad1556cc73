"""Real hosts with the real ReMe. Each has a home of its own, so what one recalls of another came through ReMe."""

import pytest

from tests import rig
from tests.real.conftest import Machine
from tests.rig import reme as real_reme

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def reme(tmp_path_factory):
    with real_reme.running(tmp_path_factory.mktemp("reme")) as server:
        yield server


def machine_with(reme, folder, host):
    (folder / host / "home").mkdir(parents=True)
    machine = Machine(folder / host / "home", folder / host / "repo")
    assert "Using ReMe 0.4.2.0" in machine.run("setup", reme.url, "--harness", host, "--yes").stderr
    machine.run("config", "set", "recall_timeout", "10")
    if host == "codex":
        rig.trust_codex_hooks(machine.home, machine.repo)
    if host == "gemini":
        rig.trust_gemini_folder(machine.home, machine.repo)
    return machine


def test_a_fact_stated_in_one_host_is_recalled_in_the_others(reme, tmp_path, wait_until):
    fact = "Fact: the ledger service deploys through the zq61873 cluster."
    first = machine_with(reme, tmp_path, "claude")
    first.turn("claude", fact, rig.Shell("echo output-of-a-tool"), answer="Noted by claude.")
    first.run("flush")
    wait_until(lambda: reme.finds("zq61873"))
    (path,) = reme.finds("zq61873")
    assert ("user", fact) in reme.messages()

    for host in ("codex", "gemini", "copilot"):
        other = machine_with(reme, tmp_path, host)
        sent = other.turn(host, "Which cluster has the ledger service?", answer=f"Noted by {host}.").sent(0)
        assert "zq61873" in sent
        assert path in sent
        other.run("flush")

    messages = reme.messages()
    for host in rig.HOSTS:
        assert messages.count(("assistant", f"Noted by {host}.")) == 1
    assert messages.count(("user", "Which cluster has the ledger service?")) == 3
    assert "output-of-a-tool" not in repr(messages)


def test_a_turn_recorded_while_reme_was_down_arrives_once_and_can_be_forgotten(reme, tmp_path, wait_until):
    fact = "Fact: invoices are archived in the wv40417 bucket."
    machine = machine_with(reme, tmp_path, "claude")
    reme.stop()
    try:
        machine.turn("claude", fact, answer="Archived there.")
        assert "1 write still queued for ReMe" in machine.run("flush", expect=1).stderr
        (letter,) = machine.home.glob("**/reme/*/letters/*.json")
        queued = letter.read_bytes()
    finally:
        reme.has_wrong_key = True
        reme.start()
    # ReMe says so under HTTP 200, after it has put the turn in its transcript.
    assert "auto_memory failed: AuthenticationError" in machine.run("flush", expect=1).stderr
    reme.has_wrong_key = False
    machine.run("flush")
    letter.write_bytes(queued)  # As if the acknowledgement had been lost.
    machine.run("flush")
    assert reme.messages().count(("user", fact)) == reme.messages().count(("assistant", "Archived there.")) == 1
    assert reme.extractions.count([fact]) == 1

    statement = machine.json("remember", "Receipts go to the kp90210 printer")["id"]
    wait_until(lambda: reme.finds("wv40417") and reme.finds("kp90210"))
    (path,) = reme.finds("wv40417")
    found = {episode["id"]: episode for episode in machine.json("search", "wv40417")["results"]}
    assert fact in found.pop(f"reme:{path}")["text"]
    (turn,) = found.values()

    assert "cannot erase its transcripts" in machine.run("forget", "--session", turn["session"], "--yes").stderr
    machine.run("forget", statement, "--yes")
    assert not (reme.workspace / path).exists()
    assert not list(reme.workspace.glob("digest/memstore/*"))
    assert machine.json("search", "wv40417 kp90210")["results"] == []
    assert "No memory has the id" in machine.run("forget", "reme:daily/2020-01-01/none.md", "--yes", expect=1).stderr
    assert machine.json("doctor")["ok"]
