"""The real hosts keep their transcripts where the import looks."""

import pytest

from tests import rig
from tests.agent import stored

pytestmark = pytest.mark.real


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_a_conversation_from_before_setup_is_imported(user, host):
    rig.trust_gemini_folder(user.home, user.repo)
    rig.drive(host, "Which port?", answer="Port 61873.", home=user.home, cwd=user.repo)
    user.run("import", "sessions", "--yes")
    assert [(note["source"], note["project"], note["text"]) for note in stored(user)] == [
        (host, str(user.repo), "Asked: Which port?\nAnswered: Port 61873.")
    ]
