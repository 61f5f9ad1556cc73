"""Files that are left alone, with the line and the reason."""

import json
import os
import tomllib

import pytest

from setup_cli.base import paths
from setup_cli.hosts.wanted_files import Json
from setup_cli.install import apply
from setup_cli.install.editors.json_editor import JsonEditor
from tests.install.support import JSONC, SERVER, hook, install, server, shared, skill, snapshot, uninstall


def refused(home, file, run=apply.install):
    before = snapshot(home)
    plan = run(paths.locate(), "agent", [skill(home), file])
    assert snapshot(home) == before
    assert not plan.changes
    (refusal,) = plan.refusals
    assert refusal.path == file.path
    return refusal


@pytest.mark.parametrize(
    ("syntax", "content", "line", "reason"),
    [
        (Json(), b'{\n  // note\n  "a": 1\n}', 2, "comments are not allowed"),
        (Json(comments=True), b'{"a": [1,\n2,]}', 2, "trailing comma"),
        (JSONC, b'{\n"a": [ /**/ ,]}', 2, "not valid JSON"),
        (JSONC, b'{"a": [1,,]}', 1, "not valid JSON"),
        (JSONC, b"{}\n/* note", 2, "never closed"),
        (JSONC, b"{}\n/*/", 2, "never closed"),
        (JSONC, b"{}\n{}", 2, "extra data"),
        (JSONC, b'{"a": "NaN",\n"b": NaN}', 2, "NaN"),
        (JSONC, b'{"a": 1,\n<<<<<<< HEAD\n}', 2, "merge conflict"),
        (JSONC, b'{"hooks": {},\n"hooks": {}}', 2, "hooks appears twice"),
        (JSONC, b'{"hooks": {"Stop": [],\n\n"St\\u006fp": []}}', 3, "hooks.Stop appears twice"),
        (JSONC, b"\n[]", 2, "the top level should be"),
        (JSONC, b'{\n"hooks": []}', 2, "hooks should be a set"),
        (JSONC, b'{"hooks": {\n"Stop": {}}}', 2, "hooks.Stop should be a list"),
        (JSONC, b'{"servers": {\n"memstore": {"command": "other"}}}', 2, "not memstore's"),
        (JSONC, b'{\n"a": "caf\xe9"}', 2, "not UTF-8"),
        (JSONC, "{}".encode("utf-16"), 1, "not UTF-8"),
        pytest.param(JSONC, b'{"a":' * 101 + b"1" + b"}" * 101, None, "more than 100 levels", id="deep"),
        pytest.param(JSONC, b"[" * 100_000, None, "more than 100 levels", id="very deep"),
    ],
)
def test_json(home, syntax, content, line, reason):
    path = home / "settings.json"
    path.write_bytes(content)
    refusal = refused(home, shared(path, hook(), server(), syntax=syntax))
    assert refusal.line == line
    assert reason in refusal.reason
    assert json.loads(refusal.snippet)["servers"] == {"memstore": SERVER}


@pytest.mark.parametrize(
    ("content", "line", "reason"),
    [
        (b'a = 1\nb = "open\n', 2, "not valid TOML"),
        (b"[servers]\n[a]\n[servers]\n", 3, "twice"),
        (b"a = 1\n\n[[servers]]\n", 3, "servers should be a set"),
        (b'\n[servers.memstore]\nurl = "http://localhost"\n', 2, "not memstore's"),
        pytest.param(b"a = " + b"[" * 5000 + b"]" * 5000, None, "more than 100 levels", id="deep"),
        pytest.param(b"#" * (2 * 2**20 + 1), None, "larger than 2 MB", id="large"),
    ],
)
def test_toml(home, content, line, reason):
    path = home / "config.toml"
    path.write_bytes(content)
    refusal = refused(home, shared(path, server()))
    assert refusal.line == line
    assert reason in refusal.reason
    assert tomllib.loads(refusal.snippet) == {"servers": {"memstore": SERVER}}


def test_a_duplicate_key_away_from_our_paths_is_no_obstacle(home):
    path = home / "settings.json"
    path.write_text('{"//": 1, "//": 2}')
    install(shared(path, server()))
    uninstall(shared(path, server()))
    assert path.read_text() == '{"//": 1, "//": 2}'


def test_a_program_path_that_is_not_utf8(home):
    file = shared(home / "settings.json", server({"command": os.fsdecode(b"/caf\xe9/memstore")}))
    assert "not UTF-8" in refused(home, file).reason


def test_a_splice_that_changes_another_value_is_never_saved(home, monkeypatch):
    insert = JsonEditor.insert
    monkeypatch.setattr(JsonEditor, "insert", lambda *arguments: insert(*arguments).replace("opus", "oops"))
    (home / "settings.json").write_text('{"model": "opus"}')
    assert "changing something else" in refused(home, shared(home / "settings.json", server())).reason


@pytest.mark.parametrize(
    ("make", "name", "reason"),
    [
        (lambda path: path.mkdir(0o555), "x/sub/settings.json", "read-only"),
        (lambda path: path.touch(0o444), "x", "read-only"),
        (lambda path: path.touch(), "x/settings.json", "not a folder"),
        (lambda path: path.mkdir(), "x", "not a regular file"),
        (os.mkfifo, "x", "not a regular file"),
        (lambda path: path.symlink_to("x"), "x", "symbolic links"),
    ],
)
def test_places_that_cannot_be_written(home, make, name, reason):
    make(home / "x")
    assert reason in refused(home, shared(home / name, server())).reason


def test_a_read_only_file_that_needs_no_change_is_fine(home):
    file = shared(home / "settings.json", server())
    install(file)
    file.path.chmod(0o444)
    assert not install(file).changes
    assert "read-only" in refused(home, file, apply.remove).reason


def test_a_broken_file_stops_a_removal_only_if_we_are_in_it(home):
    file = shared(home / "settings.json", server())
    file.path.write_text("{")
    assert not uninstall(file).changes
    file.path.unlink()
    install(file)
    file.path.write_text(file.path.read_text() + "}")
    assert "not valid JSON" in refused(home, file, apply.remove).reason
