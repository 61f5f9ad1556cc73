"""What worked in one real host is advised in another."""

import pytest

from tests.rig import Shell

pytestmark = pytest.mark.real

# Neither the error nor the step is in any prompt or answer, so only advice can bring them to the second host.
SUITE = "#!/bin/sh\n[ -f .migrated ] && exec echo 3 passed\necho 'no such table: ledger_zq7' >&2\nexit 1\n"
RUN_SUITE = Shell("sh payments-suite.sh")


def solve(machine, host):
    (machine.repo / "payments-suite.sh").write_text(SUITE)
    task = "The payments tests fail with a missing table, please fix them."
    machine.turn(host, task, RUN_SUITE, Shell("touch .migrated"), RUN_SUITE, answer="They pass now.")
    machine.run("outcome", "good")


def test_a_task_solved_in_claude_is_advised_in_codex(machine):
    solve(machine, "claude")

    similar = machine.turn("codex", "Get the failing payment test suite green again.").sent(0)
    assert "Steps that worked: `touch .migrated`; `sh payments-suite.sh`" in similar
    assert "Pitfall: `sh payments-suite.sh` failed with: no such table: ledger_zq7" in similar

    unrelated = machine.turn("codex", "Translate the footer into French.").sent(0)
    assert ".migrated" not in unrelated
    assert "ledger_zq7" not in unrelated


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot"])
def test_each_host_teaches_a_fix_and_is_given_it_when_the_error_comes_back(machine, host):
    solve(machine, host)
    (machine.repo / ".migrated").unlink()

    turn = machine.turn(host, "Translate the footer into French.", RUN_SUITE)
    assert ".migrated" not in turn.sent(0)
    assert "Fixed by: `touch .migrated`" in turn.sent(1)
