"""Real payloads and transcripts, with some of their values swapped for any others."""

import copy
import json
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli import hosts
from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError
from setup_cli.hook import responder
from setup_cli.hook.faults import Faults
from tests.agent import HOSTS, SAMPLES, stored, transcript_rows
from tests.fuzzing import fuzz

AWKWARD = ["", " ", "\0", "\ud800", "/", "..", "<private>", "<command-", "/x", "0001-01-01T00:00+09:00", "x" * 5000]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(AWKWARD),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "text", "content", "command", "path", "id", "\ud800"]), inner)
    ),
    max_leaves=4,
)
SWAPS = st.lists(st.tuples(st.randoms(use_true_random=True), VALUES | st.sampled_from(AWKWARD)), min_size=1, max_size=9)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def swapped(original, swaps):
    value = copy.deepcopy(original)
    found = list(places(value))
    for chance, other in swaps:
        holder, key = chance.choice(found)
        holder[key] = other
    return json.loads(json.dumps(value))


def unexpected(user):
    log = user.data / "logs" / "memstore.log"
    return [line for line in log.read_text().splitlines() if "unexpected" in line] if log.exists() else []


@pytest.mark.slow_cases
@pytest.mark.parametrize("name", [*HOSTS, "vscode", "windsurf"])
def test_any_payload_is_handled_or_refused_in_words(user, workers_started, name):
    host, folders = hosts.named(name), paths.locate()
    paths.prepare(folders)
    samples = sorted((SAMPLES / (name if name in HOSTS else "claude")).glob("*.json"))

    @fuzz(25)
    @given(st.sampled_from(samples), SWAPS)
    def check(path, swaps):
        payload, faults = swapped(json.loads(path.read_bytes()), swaps[:3]), Faults()
        hosts.sender(payload, {}, name)
        try:
            event = host.events.parse(payload, path.name.partition(".")[0])
        except MemstoreError as refusal:
            assert str(refusal).startswith("A payload was skipped: its ")
            return
        context = responder.respond(folders, host, event, faults).context if event else ""
        assert isinstance(host.events.reply(payload, event, context), dict)
        assert faults.messages == []

    check()
    stored(user)
    assert unexpected(user) == []


@pytest.mark.slow_cases
@pytest.mark.parametrize("host", HOSTS)
def test_no_row_of_a_transcript_costs_the_turns_after_it(user, agent_of, host):
    samples = [list(map(json.loads, path.read_text().splitlines())) for path in sorted(SAMPLES.glob(f"{host}/*.jsonl"))]

    @fuzz(25)
    @given(st.sampled_from(samples), SWAPS, st.binary(max_size=20))
    def check(rows, swaps, junk):
        agent, mark = agent_of(host), str(uuid.uuid4().int)
        agent.transcript.write_bytes(junk + b"\n")
        # Many times over, since most of a row is never read.
        agent.write(*(row for _ in range(5) for row in swapped(rows, swaps * 4)))
        agent.write(transcript_rows(host, "user", mark))
        agent.fire("end")
        assert f"Asked: {mark}\nUnfinished." in [note["text"] for note in stored(user)]
        assert unexpected(user) == []

    check()
