"""Add, then remove, over generated files."""

import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.hosts.wanted_files import Json, Required
from setup_cli.install.editors.document import Document
from setup_cli.install.shared_file import History, with_entries, without_entries
from tests.fuzzing import fuzz
from tests.install.editors import texts
from tests.install.support import EMPTY_GROUP, GROUP, SERVER, hook, rule, server, shared


def history(file, record=None):
    return History(record, [], file.entries, receipt_lost=False)


def round_trip(file, original):
    """Returns the installed bytes, having checked a second install and the removal."""
    installed, record = with_entries(file, original, history(file))
    assert with_entries(file, installed, history(file, record)) == (installed, record)
    assert without_entries(file, installed, history(file, record)) == original
    if b"\r\n" in original and not re.search(rb"(?<!\r)\n", original):
        assert not re.search(rb"(?<!\r)\n", installed)
    return installed


def with_ours(values):
    values = values | {"servers": (values.get("servers") or {}) | {"memstore": SERVER}}
    allow = (values.get("permissions") or {}).get("allow") or []
    allow = allow + [name for name in ("search", "save") if name not in allow]
    return values | {"permissions": (values.get("permissions") or {}) | {"allow": allow}}


@fuzz(300)
@given(st.data(), st.booleans(), st.booleans())
def test_jsonc(data, comments, trailing_commas):
    original, values = data.draw(texts.jsonc(comments, trailing_commas))
    syntax = Json(comments, trailing_commas)
    entries = (Required(("version",), 1), hook("Stop"), hook("Start", placeholder=EMPTY_GROUP), server())
    file = shared(Path("settings.json"), *entries, rule("search"), rule("save"), syntax=syntax)

    installed = round_trip(file, original)

    hooks = values.get("hooks") or {}
    stop, start = hooks.get("Stop") or [], list(hooks.get("Start") or [])
    slot = start.index(EMPTY_GROUP) if EMPTY_GROUP in start[:-1] else len(start)
    start[slot : slot + 1] = [GROUP]
    expected = {"version": 1} | with_ours(values) | {"hooks": hooks | {"Stop": [*stop, GROUP], "Start": start}}
    assert Document(syntax, installed).values == expected


@pytest.mark.slow
@fuzz(300)
@given(st.data())
def test_jsonc_upgrade_that_wants_other_entries(data):
    original, _ = data.draw(texts.jsonc(comments=True, trailing_commas=True))
    old = shared(Path("settings.json"), hook("Stop"), rule("old"), server(SERVER | {"old": [1]}))
    new = shared(old.path, hook("Start"), rule("search"), server(SERVER | {"new": {"a": 1}}))

    installed, record = with_entries(old, original, history(old))
    upgraded, record = with_entries(new, installed, history(new, record))

    fresh, _ = with_entries(new, original, history(new))
    assert Document(new.syntax, upgraded).values == Document(new.syntax, fresh).values
    assert without_entries(new, upgraded, history(new, record)) == original


@pytest.mark.slow
@fuzz(300)
@given(texts.toml())
def test_toml(original):
    def values(content):
        return tomllib.loads(content.decode("utf-8-sig"), parse_float=str)

    file = shared(Path("config.toml"), server(), rule("search"), rule("save"))

    assert values(round_trip(file, original)) == with_ours(values(original))


@pytest.mark.slow
@fuzz(300)
@given(texts.toml())
def test_toml_upgrade_that_changes_our_table(original):
    old = shared(Path("config.toml"), server(SERVER | {"old": 1, "env": {"A": "b"}}))
    value = {"command": "/new/memstore", "args": ["mcp"], "timeout": 5, "tools": {"save": {"approve": True}}}
    new = shared(old.path, server(value))

    installed, record = with_entries(old, original, history(old))
    upgraded, record = with_entries(new, installed, history(new, record))

    assert tomllib.loads(upgraded.decode("utf-8-sig"))["servers"]["memstore"] == value
    assert without_entries(new, upgraded, history(new, record)) == original
