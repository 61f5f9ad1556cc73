"""Hooks that run in the test's own process."""

import json

import pytest

from setup_cli import hosts
from setup_cli.base import paths
from setup_cli.hook import responder
from setup_cli.hook.faults import Faults
from setup_cli.state import spool
from tests.agent import EVENT_SAMPLES, EVENTS, Agent


class QuickAgent(Agent):
    """Its hooks run in this process."""

    def fire(self, event, **fields):
        name = dict(zip(EVENTS, EVENT_SAMPLES[self.host], strict=True)).get(event, event)
        payload = json.loads(json.dumps(self.payload(name, **fields)))
        folders, host, faults = paths.locate(), hosts.named(self.host), Faults()
        paths.prepare(folders)
        parsed = host.events.parse(payload, name.partition(".")[0])
        response = responder.respond(folders, host, parsed, faults)
        self.faults = faults.messages
        return self.shown(response.reply(host, payload, parsed))


@pytest.fixture
def workers_started(monkeypatch):
    """Hooks in this process start none, so the test decides when the queue is drained."""
    started = []
    monkeypatch.setattr(spool, "start_worker", lambda: started.append(True))
    return started


@pytest.fixture
def agent_of(user, workers_started):
    return lambda host: QuickAgent(user, host)
