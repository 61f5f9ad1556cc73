"""The diff that a dry run shows."""

import json
from pathlib import Path

from setup_cli.base import paths
from setup_cli.install.diff import unified
from setup_cli.install.plan import Change, plan_install
from tests.install.support import hook, server, shared

SECRET = "hunter2-hunter2"


def diff(before, after):
    return unified(Change(Path("/a.json"), "settings", before, after))


def planned(path, text):
    path.write_text(text)
    (change,) = plan_install(paths.locate(), "agent", [shared(path, server(), hook())]).changes
    return unified(change)


def test_hunks_and_a_missing_final_newline():
    before = b"".join(b"%d\r\n" % number for number in range(1, 11))
    assert diff(before, b"0\r\n" + before + b"11").splitlines() == [
        *("--- /a.json", "+++ /a.json"),
        *("@@ -1,3 +1,4 @@", "+0", " 1", " 2", " 3"),
        *("@@ -8,3 +9,4 @@", " 8", " 9", " 10", "+11", "\\ No newline at end of file"),
    ]


def test_new_and_deleted_files():
    assert (
        diff(None, b"<private>a</private>\n") == "--- /dev/null\n+++ /a.json\n@@ -0,0 +1,1 @@\n+<private>a</private>\n"
    )
    assert diff(b"a\n", None) == "--- /a.json\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-a\n"


def test_secrets_in_context_and_in_changed_lines_are_hidden(home):
    shown = planned(home / "a.json", f'{{\n  "password": "{SECRET}",\n  "api_token": "{SECRET}"\n}}\n')
    assert shown.count("api_token") == 2
    assert "password" in shown
    assert SECRET not in shown


def test_a_large_file_shows_only_what_changes(home):
    values = {"servers": {}, "projects": {f"/p/{number}": {"cost": 1} for number in range(20_000)}}
    shown = planned(home / "a.json", json.dumps(values, indent=2))
    assert shown.count("@@ -") == 2
    assert len(shown) < 1500


def test_a_large_file_on_one_line_shows_only_what_changes(home):
    shown = planned(home / "a.json", json.dumps({"history": ["text"] * 20_000, "password": SECRET}))
    assert "/bin/memstore hook" in shown
    assert len(shown) < 500
