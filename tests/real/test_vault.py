import pytest

pytestmark = pytest.mark.real


def test_an_artifact_stated_in_one_host_opens_a_conversation_in_another(machine):
    machine.run("vault", "init")
    stated = "[D] Shard the ledger by tenant-41 — invalidates if tenants merge"

    machine.turn("claude", "How should we shard?", answer=f"By tenant.\n\n{stated} [critical]")
    machine.run("flush")

    context = machine.repo / "memento" / "_context.md"
    assert f"| 1 | `{stated}` | critical |" in context.read_text()
    # Now only the table has these words.
    context.write_text(context.read_text().replace("tenant-41", "tenant-42"))
    assert machine.turn("codex", "Translate the footer into French.").sent(0).count("by tenant-42") == 1
