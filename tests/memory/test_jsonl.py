"""JSON Lines as other tools write it, and as it should never be."""

import io
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.base import paths, projects
from setup_cli.memory import jsonl, stores
from setup_cli.memory.model import FIELDS
from tests.fuzzing import fuzz, json_values, odd_text


def read(text):
    return list(jsonl.read(io.StringIO(text), lambda name: projects.named(paths.locate(), name or "here").name))


def line(**fields):
    return json.dumps({"text": "x", **fields})


@pytest.mark.parametrize(
    "spelled", ["20/03/2026 10:00:00", "3/20/2026 10:00", "20.03.2026 10:00", "2026/03/20 10:00", "20 Mar 2026 10:00"]
)
def test_another_spelling_of_a_time_gives_the_same_memory(spelled):
    [episode] = read(line(created_at=spelled))
    assert [episode] == read(line(created_at="2026-03-20T10:00:00Z"))
    assert episode["created_at"] == "2026-03-20T10:00:00.000Z"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(line(created_at=1701011200000), "is not a date", id="Unix time"),
        pytest.param(line(general="true"), "true or false", id="quoted truth"),
        pytest.param(line(session="字" * 334), "1,002 bytes, and the limit is 1,000", id="long name"),
        pytest.param('{"text": "x", "more": ' + "[" * 100 + "]" * 100 + "}", "100 levels", id="deep"),
        pytest.param("[" * 100_000, "100 levels", id="deeper than the stack"),
        pytest.param('{"text": "x", "id": ' + "1" * 5_000 + "}", "digits", id="long number"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(text, cause):
    [problem] = read(f"\n{text}\n")
    assert problem.startswith("line 2: ")
    assert cause in problem


def test_a_line_past_the_limit_is_refused_without_waiting_for_its_end(user):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([user.program, "import", "jsonl", "-"], env=user.env, **pipes) as importing:
        with pytest.raises(BrokenPipeError):
            for _ in range(20):
                importing.stdin.write(b"x" * jsonl.MAX_LINE)
        assert b"longer than 1,000,000" in importing.stderr.read()


fields = st.sampled_from([*FIELDS, "general"])
records = st.builds(
    lambda text, labels, others: json.dumps({"text": text, **labels, **others}),
    odd_text,
    st.dictionaries(st.sampled_from(["id", "audience", "kind", "source", "session", "project"]), odd_text),
    st.dictionaries(fields, json_values, max_size=1),
)


@fuzz(100)
@given(records | odd_text | json_values.map(json.dumps))
def test_any_line_is_refused_or_stored_once_and_survives_an_export(text):
    for found in read(text):
        if isinstance(found, str):
            assert found.startswith("line ")
            continue
        with stores.local(paths.locate(), create=False) as local:
            assert [local.put([found])["new"], local.put([found])["new"]] == [1, 0]
            kept = local.get(found["id"])
        [again] = read(jsonl.line_of(kept).encode().decode())
        assert (again["id"], again["kind"], again["created_at"]) == (found["id"], found["kind"], kept["created_at"])


def test_a_key_may_be_spelled_as_another_tool_does(home):
    line = '{"Text": "Tabs", "Project": "example.com/a/b", "createdAt": "2026-03-01", "kind": "fact", "KIND": "x"}'
    [found] = jsonl.read(io.StringIO(line), str)
    assert (found["text"], found["project"], found["kind"]) == ("Tabs", "example.com/a/b", "fact")
    assert found["created_at"] == "2026-03-01T00:00:00.000Z"
