"""Each module says how to start one host (`command`) and speaks its model's API (`reply`, `side_reply`)."""

from tests.rig.hosts import claude, codex, copilot, gemini

HOSTS = {"claude": claude, "codex": codex, "gemini": gemini, "copilot": copilot}
