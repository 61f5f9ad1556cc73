import pytest

from tests.rig.script import Shell

pytestmark = pytest.mark.real

SHARD = "[D] Shard the ledger by tenant-41 — invalidates if tenants merge"
SLOW = "[I] Imports are slow — invalidates if they are cached"
PIPED = "[E] $HOME was empty — fix: export it"


def test_artifacts_from_one_host_open_a_conversation_in_another(machine):
    machine.run("vault", "init")
    context = machine.repo / "memento" / "_context.md"
    add = Shell(f"{machine.program} vault add - --confidence high --impact low <<'END'\n{PIPED}\nEND")

    answer, in_an_editor = f"By tenant.\n\n{SHARD} [critical]\n{SLOW}", {"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"}
    machine.turn("claude", "/memstore:decide how to shard", add, answer=answer, env=in_an_editor)
    machine.run("flush")
    assert f"| 1 | `{PIPED}` | settled |" in context.read_text()
    assert f"| 2 | `{SHARD}` | critical |" in context.read_text()
    assert SLOW not in context.read_text()

    machine.turn("claude", "/compact", resume=True, answer="<summary>We chose how to shard.</summary>")
    machine.run("flush")
    assert f"| 3 | `{SLOW}` | settled |" in context.read_text()

    # Now only the table has these words.
    context.write_text(context.read_text().replace("tenant-41", "tenant-42"))
    assert machine.turn("codex", "Translate the footer into French.").sent(0).count("by tenant-42") == 1
