"""A session that the server has learned from."""

from setup_cli.memory import episodes
from tests.backends.team.calls import ask


def rated_session(server, who, session, reward=1):
    turn = episodes.statement(
        f"Asked: fix the {session} build\nCalled shell: make clean\nGave: done", "app", source="t"
    )
    turn |= {"kind": "conversation", "session": session}
    report = {"session": session, "harness": "claude", "project": "app", "at": turn["created_at"], "served": ["a" * 16]}
    ask(server, who, "record", report=report, episodes=[turn]).raise_for_status()
    if reward:
        ask(server, who, "rate", session=session, projects=["app"], reward=reward, at=report["at"]).raise_for_status()
