"""Gives prompts to an engine, as the worker would."""

import itertools
import time

import pytest

from setup_cli.base import clock
from setup_cli.memory import episodes, notes
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import CONVERSATION, Selection, Viewer
from setup_cli.memory.statements import stated

_seconds = itertools.count(int(time.time()) - 100_000)


@pytest.fixture
def engine(engine_database):
    return Engine(engine_database, Viewer())


def say(engine, session, *prompts, folder=""):
    """Returns what was captured."""
    captured = []
    for prompt in prompts:
        at, origin = clock.stamp(next(_seconds)), {"speaker": "person", "folder": folder}
        text = notes.write(prompt, "Done.", is_finished=True, files=[])
        turn = episodes.new(episodes.stable_id(at), text, CONVERSATION, "app", session=session, at=at)
        made = stated.statements(prompt, "app", source="claude", session=session, at=at, folder=folder)
        batch = [episodes.with_origin(turn, origin)]
        batch += [episodes.with_origin(each, {**origin, "turn": turn["id"]}) for each in made]
        engine.capture(batch)
        captured += batch
    return captured


def kept(engine):
    return {each["text"]: each["kind"] for each in engine.export(Selection()) if each["kind"] != CONVERSATION}
