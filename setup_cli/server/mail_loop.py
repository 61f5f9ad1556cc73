"""Tries unsent mail again in the background. Every replica runs one, and they share the mail through the database."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from setup_cli.base import log
from setup_cli.server import logs
from setup_cli.server.orgs import post
from setup_cli.server.state import State

REST_SECONDS = 30.0


@contextmanager
def running(state: State) -> Iterator[None]:
    stop = threading.Event()
    if state.mailer.is_configured and not state.config.local:
        # Not waited for: a mail that is cut short is sent again.
        threading.Thread(target=_loop, args=(state, stop), daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _loop(state: State, stop: threading.Event) -> None:
    while not stop.wait(REST_SECONDS):
        try:
            post.catch_up(state)
        except Exception as error:
            logs.event("mail_failed", logging.ERROR, reason=log.describe(error))
