"""Files that are too large or too deep, and large ones that are not."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.base import paths
from setup_cli.hosts.wanted_files import Json, SharedFile, Toml, Yaml
from setup_cli.install import apply
from setup_cli.install.editors import large_value, parsing
from setup_cli.install.editors.document import Document
from setup_cli.install.editors.editor import CannotEdit
from setup_cli.install.shared_file import with_entries
from tests.fuzzing import fuzz
from tests.install.editors import texts
from tests.install.editors.test_round_trip import history, round_trip
from tests.install.support import SERVER, hook, rule, server, shared

MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
PROJECTS = {f"/src/{number}": {"summary": "Ready 🚀" * 20} for number in range(2000)}


@pytest.mark.parametrize(
    ("syntax", "text", "reason"),
    [
        # Each of these would keep its parser busy for minutes or for good.
        pytest.param(Toml(), "a." * 500_000 + "a = 1", "more than 100 levels", id="dotted key"),
        pytest.param(Toml(), "[" + '"a" . ' * 200_000 + "a]", "more than 100 levels", id="header"),
        pytest.param(Toml(), "a = {b = 1, " + "a." * 500_000 + "a = 1}", "more than 100 levels", id="inline key"),
        pytest.param(Yaml(), "[" * 200_000, "more than 100 levels", id="brackets"),
        pytest.param(Yaml(), "- " * 100_000, "more than 100 levels", id="dashes"),
        pytest.param(Yaml(), MERGES, "aliases stand for more", id="merges"),
        pytest.param(Json(), '{"a":' * 101 + json.dumps("x" * 2**19) + "}" * 101, "more than 100", id="large and deep"),
        pytest.param(Yaml(), "#" * (2**18 + 1), "it is larger than 256 KB", id="large"),
        pytest.param(Yaml(), "#" * (2**18 - 9), "it would be larger than 256 KB", id="too large to read again"),
    ],
)
def test_past_a_limit(home, syntax, text, reason):
    path = home / "config"
    path.write_text(text)
    (refusal,) = apply.install(paths.locate(), "agent", [SharedFile(path, "", syntax, (server(),))]).refusals
    assert reason in refusal.reason
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        (Json(), '{"a":' * 100 + "1" + "}" * 100),
        (Toml(), "a." * 99 + "a = 1"),
        (Yaml(), "a: " + "[" * 99 + "1" + "]" * 99),
    ],
    ids=["json", "toml", "yaml"],
)
def test_at_the_limit_of_nesting(syntax, text):
    assert b"memstore" in round_trip(SharedFile(Path("config"), "", syntax, (server(),)), text.encode())


def spelled(values, newline="\n"):
    return json.dumps(values, indent=2, ensure_ascii=False).replace("\n", newline).encode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("key", ["projects", "servers"])
def test_a_large_value_beside_our_entry_or_around_it(key, newline):
    parsing._recent.clear()
    values = {"é": 1, key: PROJECTS, "user": "Zoë"}
    assert parsing.parse(Json(), spelled(values, newline)).large.key == key

    installed = round_trip(shared(Path("state.json"), server(), syntax=Json()), spelled(values, newline))

    assert installed == spelled(values | {"servers": values.get("servers", {}) | {"memstore": SERVER}}, newline)


@pytest.mark.parametrize(("flaw", "reason"), [(b"[]", "servers should be a set"), (b"{,}", "JSON"), (b"NaN", "NaN")])
def test_a_flaw_after_a_large_value_has_its_true_line(flaw, reason):
    content, file = spelled({"projects": PROJECTS, "servers": "flaw"}), shared(Path("state.json"), server())
    with pytest.raises(CannotEdit, match=reason) as refused:
        with_entries(file, content.replace(b'"flaw"', flaw), history(file))
    assert refused.value.line == content.count(b"\n")


def test_a_large_value_that_has_moved_is_read_where_it_now_is():
    large = json.dumps(PROJECTS)
    for text in ('{"a": %s}', '{"b": %s}', '{"a": [%s]}', '{"a": %s, "a": 2}'):
        assert Document(Json(), (text % large).encode()).values == json.loads(text % large)


@fuzz(100)
@given(st.data(), st.integers(0, 30))
def test_any_value_can_be_the_large_one(data, large):
    original, values = data.draw(texts.jsonc(comments=data.draw(st.booleans()), trailing_commas=True))
    file = shared(Path("settings.json"), hook(), server(), rule())
    expected = Document(file.syntax, round_trip(file, original)).values
    parsing._recent.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large_value, "LARGE", large)
        try:
            assert Document(file.syntax, original).values == values
            assert Document(file.syntax, round_trip(file, original)).values == expected
        finally:
            parsing._recent.clear()
