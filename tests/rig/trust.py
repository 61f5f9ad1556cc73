"""Plays the user's trust clicks, which memstore never grants itself. Claude Code and Copilot need none here."""

import json
from subprocess import DEVNULL, PIPE

from tests.rig import programs


def trust_gemini_folder(home, folder):
    file = home / ".gemini" / "trustedFolders.json"
    file.parent.mkdir(exist_ok=True)
    trusted = json.loads(file.read_text()) if file.exists() else {}
    file.write_text(json.dumps({**trusted, str(folder.resolve()): "TRUST_FOLDER"}))


def trust_codex_hooks(home, folder):
    """Does what "Trust all and continue" does. Repeat it after a hook changes."""
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL}
    with programs.started(["codex", "app-server"], home=home, cwd=folder, **streams) as codex:
        _ask(codex, "initialize", {"clientInfo": {"name": "rig", "version": "1"}})
        _send(codex, {"method": "initialized"})
        listed = _ask(codex, "hooks/list", {"cwds": [str(folder.resolve())]})
        hooks = [hook for entry in listed["data"] for hook in entry["hooks"]]
        assert hooks, f"Codex found no hook to trust: {listed}"
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
        _ask(codex, "config/batchWrite", {"edits": [edit]})
        codex.communicate()


def _send(codex, message):
    print(json.dumps(message), file=codex.stdin, flush=True)


def _ask(codex, method, params):
    _send(codex, {"id": method, "method": method, "params": params})
    for message in map(json.loads, codex.stdout):
        if message.get("id") == method:
            assert "result" in message, message
            return message["result"]
    raise AssertionError(f"Codex did not answer {method}")
