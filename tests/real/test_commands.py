"""The slash commands in the real hosts. Whatever the user types after one stays text."""

import pytest

pytestmark = pytest.mark.real

TEXT = """it's "quoted"; touch ran-a $(touch ran-b) `touch ran-c` !{touch ran-d} !`touch ran-e`"""


@pytest.mark.parametrize(
    ("host", "command"),
    [("claude", "/memstore:search"), ("gemini", "/memstore:search"), ("codex", "$memstore:memstore-search")],
)
def test_a_command_reaches_the_model_and_runs_nothing(machine, host, command):
    sent = machine.turn(host, f"{command} {TEXT}").sent(0)
    assert "search_memory with the words below" in sent
    assert "$(touch ran-b)" in sent
    assert "Rate this session" not in sent
    assert list(machine.repo.glob("ran-*")) == []
