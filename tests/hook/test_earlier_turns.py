"""Which earlier turns a prompt is offered, and with what."""

import pytest

from tests.agent import stored

ROUNDING = ("Which rounding mode do invoice totals use?", "Invoice totals use ROUND_HALF_UP.")
QUESTION = "How are invoice totals rounded?"


@pytest.fixture
def talk(user, agent_of):
    def play(*lines):
        agent = agent_of("claude")
        for prompt, answer in zip(lines[::2], lines[1::2], strict=True):
            agent.ask(prompt)
            if answer:
                agent.answer(answer)
        stored(user)
        return agent

    return play


@pytest.fixture
def told(agent_of):
    def at(prompt):
        agent = agent_of("codex")
        agent.start()
        return agent.ask(prompt)

    return at


def test_a_detailed_prompt_finds_its_earlier_work(talk, told):
    talk("Stream the ledger export as CSV", "LedgerExporter now streams rows through csv_writer.")
    talk("Restyle the footer banner", "Made it teal.")
    padding = " ".join(f"Mind requirement{n} from the meeting." for n in range(60))
    given = told(f"Add a currency column to the ledger export. {padding} LedgerExporter has to keep streaming CSV.")
    assert "csv_writer" in given
    assert "teal" not in given


@pytest.mark.parametrize(
    "prompt",
    [
        "commit and push",
        "Commit the ledger changes",
        "yes, go ahead",
        "What tasks are left?",
        "Is the staging server up?",
        "ship it",
        "Which ledger tickets are still open?",
        "haz commit y push",
        "提交代码并推送",
    ],
)
def test_a_chore_or_a_question_about_state_recalls_no_old_answer(talk, told, prompt):
    talk(prompt, "That gave 4f2a9c1.")
    assert told(prompt) == ""


def test_a_chore_still_recalls_a_statement(user, told):
    user.run("remember", "Commit messages follow Conventional Commits")
    assert "Conventional" in told("commit")


@pytest.mark.parametrize(
    "prompt", ["Push notifications arrive twice", "Why does push to Android fail?", "How do pending refunds expire?"]
)
def test_a_chores_words_in_a_real_subject_are_no_chore(talk, told, prompt):
    talk(prompt, "Two workers share one queue.")
    assert "Two workers" in told(prompt)


@pytest.mark.parametrize("answer", ["", "I don't know.", "Let me look at the invoice code.", "Cancelled"])
def test_unanswered_turns_are_not_offered_and_hide_no_statement(user, talk, told, answer):
    user.run("remember", "Totals on an invoice are rounded by the tax library, which finance has approved")
    for _ in range(20):
        talk(QUESTION, answer)
    assert [line.partition(") ")[2][:9] for line in told(QUESTION).splitlines() if line[0] == "-"] == ["Totals on"]


@pytest.mark.parametrize("prompt", ["Continue task 14", "What is the exporter of #14?", "继续任务14"])
def test_a_number_picks_its_own_ticket(talk, told, prompt):
    for number, word in ((12, "walrus"), (14, "pelican"), (15, "marmot")):
        talk(f"Start task {number:03}", f"Task {number:03} is the {word} exporter.")
    assert [word for word in ("walrus", "pelican", "marmot") if word in told(prompt)] == ["pelican"]


@pytest.mark.parametrize(
    "later",
    [
        ["that's wrong, look again", "It is banker's."],
        ["I don't think that's right", "It is banker's.", "No, leave the file alone", "Left as it is."],
        ["不对", "It is banker's."],
        ["ok", "Good.", "It still fails", "Trying ceil.", "No, same error", "It is banker's."],
        ["Add a spinner", "Added.", "You were wrong about the invoice totals, that is wrong", "It is banker's."],
    ],
)
def test_a_turn_comes_with_the_objection_to_it(user, talk, told, later):
    talk(*ROUNDING, *later)
    assert "banker" in told(QUESTION)
    assert "banker" in user.json("search", "ROUND_HALF_UP")["results"][0]["followed_by"]
    assert "banker" in user.run("search", "ROUND_HALF_UP").stdout


def test_an_objection_to_something_else_is_left_out(talk, told):
    talk(*ROUNDING, "Add a spinner", "Added.", "No, make it teal", "It is teal.")
    given = told(QUESTION)
    assert "ROUND_HALF_UP" in given
    assert "teal" not in given


def test_a_turn_that_was_rated_bad_is_not_offered_until_it_is_rated_good(user, talk, told, agent_of):
    session = talk(*ROUNDING).session
    user.run("outcome", "bad")
    assert "ROUND_HALF_UP" not in agent_of("codex").opening(QUESTION)
    assert "rated" in user.json("search", "ROUND_HALF_UP")["results"][0]["followed_by"]
    user.run("outcome", "good", "--session", session)
    assert "ROUND_HALF_UP" in told(QUESTION)


def test_a_replaced_statement_does_not_return_through_its_turn(user, talk, agent_of):
    talk("Always use yarn in this repo.", "Noted.")
    talk("From now on always use pnpm in this repo, not yarn.", "Noted.")
    given = agent_of("codex").opening("Should I use yarn in this repo?")
    assert "pnpm" in given
    assert "Always use yarn" not in given + user.run("search", "yarn").stdout


@pytest.mark.parametrize(
    ("prompt", "is_offered"),
    [
        ("From now on use bun here, not pnpm.", False),
        ("From now on use bun here, not pnpm. Reinstall the date picker.", True),
        ("Why do we always use pnpm here, not npm?", True),
    ],
)
def test_a_new_rule_does_not_bring_a_turn_for_holding_the_old_one(talk, told, prompt, is_offered):
    talk("Add a date picker to the checkout page. Always use pnpm here, not npm.", "I added react-day-picker.")
    assert ("react-day-picker" in told(prompt)) == is_offered
