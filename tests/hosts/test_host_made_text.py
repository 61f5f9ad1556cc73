"""What a terminal interface writes in the user's name is not a prompt."""

import pytest

from tests.agent import Agent, texts, transcript_rows

FROM_GEMINI = [
    "I ran the following shell command:\n```sh\ncat a\n```\n\nThis produced the following result:\n```\nb\n```",
    "Here is the user's editor context as a JSON object. This is for your information only.\n```json\n{}\n```",
    "Here is a summary of changes in the user's editor context, in JSON format. This is for your information only.",
    "User has manually exited Plan Mode. Switching to Default mode (edits will require confirmation).",
    "[System: You previously returned an empty response with no text or thoughts.]",
    "System: Potential loop detected. Details: Repetitive patterns identified.",
    "Please continue.",
]


def test_geminis_own_messages_are_left_out(user):
    agent = Agent(user, "gemini")
    agent.ask("Why is it slow?")
    agent.write(*(transcript_rows("gemini", "user", text) for text in FROM_GEMINI))
    agent.answer("It lacks an index.")
    assert texts(user) == ["Asked: Why is it slow?\nAnswered: It lacks an index."]


@pytest.mark.parametrize("typed", ["Please continue.", "Please continue. Then deploy."])
def test_a_person_may_use_geminis_words(user, typed):
    Agent(user, "gemini").turn(typed, "Done.")
    assert texts(user) == [f"Asked: {typed}\nAnswered: Done."]


def test_geminis_mark_of_an_interruption_is_no_answer(user):
    agent = Agent(user, "gemini")
    agent.ask("Why is it slow?")
    agent.write(transcript_rows("gemini", "assistant", "[The previous response was interrupted before it completed.]"))
    agent.fire("end")
    assert texts(user) == ["Asked: Why is it slow?\nUnfinished."]


def test_claudes_remark_on_a_shell_escape_keeps_the_answer_before_it(user):
    agent = Agent(user, "claude")
    agent.turn("Why is it slow?", "It lacks an index.")
    agent.write(
        transcript_rows("claude", "user", "<bash-input>git status</bash-input>"),
        transcript_rows("claude", "user", "<bash-stdout>output</bash-stdout><bash-stderr></bash-stderr>"),
    )
    agent.answer("The tree is clean.")
    assert texts(user) == ["Asked: Why is it slow?\nAnswered: It lacks an index. The tree is clean."]
