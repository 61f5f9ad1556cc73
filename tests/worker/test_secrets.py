"""A secret that one place gave away is redacted wherever the conversation repeats it, and in the queue."""

import pytest

from setup_cli.base import paths
from setup_cli.state import repeated_secrets, spool
from setup_cli.state.cleaning import Cleaner
from tests.agent import HOSTS, files_holding, stored, texts, transcript_rows

SECRET = "heron58lantern"


def repeated(seen, later):
    cleaner = Cleaner([])
    cleaner.learn(seen)
    return cleaner.clean(later)


@pytest.mark.parametrize("host", HOSTS)
def test_a_secret_in_a_result_goes_from_later_calls_answers_and_prompts(user, agent_of, host):
    agent = agent_of(host)
    agent.ask("Why can it not connect?")
    agent.shell("cat settings.yml", "# padding\n" * 900 + f"smtp_password: {SECRET}\n")
    agent.shell(f"./send-mail bob {SECRET}", f"refused {SECRET}")
    agent.answer(f"The server refuses {SECRET}.")
    agent.turn(f"Is {SECRET} too old?", "Yes.")
    assert texts(user) == [
        "Asked: Why can it not connect?\nAnswered: The server refuses [REDACTED].",
        "Asked: Is [REDACTED] too old?\nAnswered: Yes.",
    ]
    assert files_holding(user.data, "./send-mail bob [redacted]")
    assert not files_holding(user.data, SECRET)


@pytest.mark.parametrize("host", HOSTS)
def test_a_call_can_give_away_what_the_prompt_said_bare(user, agent_of, host):
    agent = agent_of(host)
    agent.ask(f"Try {SECRET} on the replica")
    agent.shell(f"PGPASSWORD={SECRET} psql -h replica")
    agent.answer(f"{SECRET} works.")
    assert texts(user) == ["Asked: Try [REDACTED] on the replica\nAnswered: [REDACTED] works."]
    assert SECRET not in user.run("sessions", agent.session).stdout


def test_a_prompt_typed_ahead_stays_one_turn_when_its_secret_is_given_away(user, agent_of):
    agent = agent_of("claude")
    agent.ask("Read the settings")
    agent.fire("prompt", prompt=f"Then try {SECRET}")
    agent.shell("cat .env", f"API_TOKEN={SECRET}")
    agent.write(transcript_rows("claude", "user", f"Then try {SECRET}"))
    agent.answer("It works.")
    assert texts(user)[1:] == ["Asked: Then try [REDACTED]\nAnswered: It works."]


@pytest.mark.parametrize(
    "row",
    [
        transcript_rows("claude", "user", f"<bash-stdout>DB_PASS={SECRET}</bash-stdout>"),
        {"attachment": {"type": "file", "content": {"file": {"content": f"DB_PASS={SECRET}"}}}},
        {"type": "user", "isMeta": True, "message": {"content": f"The environment:\nDB_PASS={SECRET}"}},
    ],
)
def test_what_the_host_shows_beside_a_prompt_gives_secrets_away_too(user, agent_of, row):
    agent = agent_of("claude")
    agent.ask("Explain this")
    agent.write(row)
    agent.answer(f"It logs in with {SECRET}.")
    assert texts(user) == ["Asked: Explain this\nAnswered: It logs in with [REDACTED]."]


def test_a_secret_in_the_editors_selection_reaches_not_even_the_queue(user, agent_of):
    agent = agent_of("claude")
    agent.turn(f"<ide_selection>DB_PASS={SECRET}</ide_selection>Is {SECRET} strong?", f"{SECRET} is not.")
    assert not files_holding(user.data, SECRET)
    assert texts(user) == ["Asked: Is [REDACTED] strong?\nAnswered: [REDACTED] is not."]


@pytest.mark.parametrize("host", HOSTS)
def test_an_interrupted_turn_lies_redacted_in_the_queue(user, agent_of, workers_started, host):
    agent = agent_of(host)
    agent.ask(f"Log in with password {SECRET} and reuse {SECRET}")
    agent.shell(f"./login {SECRET}", "token=osprey31meadow")
    assert spool.waiting(paths.locate())
    assert not workers_started
    assert not files_holding(user.data, SECRET) + files_holding(user.data, "osprey31meadow")
    agent.answer(f"{SECRET} worked.")
    assert texts(user) == ["Asked: Log in with password [REDACTED] and reuse [REDACTED]\nAnswered: [REDACTED] worked."]


def test_hooks_know_the_secrets_that_the_worker_has_read(user, agent_of):
    agent = agent_of("codex")
    agent.ask("Read the settings")
    agent.shell("cat .env", f"API_TOKEN={SECRET}")
    agent.answer("Done.")
    stored(user)
    agent.ask(f"Rotate {SECRET}")
    assert files_holding(user.data / "queue", "rotate [redacted]")


def test_the_prompt_after_an_interruption_starts_the_worker(agent_of, workers_started):
    agent = agent_of("claude")
    agent.ask("Read the settings")
    assert not workers_started
    agent.ask("No, stop")
    assert workers_started


@pytest.mark.parametrize(
    ("seen", "later"),
    [
        ("PASSWORD=swordfish", "It is **«swordfish»**!"),
        ("PASSWORD=p@ss:w0rd/1", "It is `«p@ss:w0rd/1»`."),
        ("PASSWORD=Otter77!", "Use «Otter77!» or «Otter77»"),
        ('passphrase = "correct horse battery"', "Type «correct horse battery», which is the correct one"),
        ("postgres://app:Otter77x@db/app", "密钥«Otter77x»吧, app_«Otter77x».txt, a\\n«Otter77x», -p«Otter77x»"),
        ("db:5432:app:app:Otter77x", "|«Otter77x»|, unlike Otter77xy"),
        ("Your login code is 402917", "I entered «402917»"),
        ("SECRET_KEY_BASE=" + "ab12" * 32, "It is «" + "ab12" * 32 + "» there"),
        ("secret: wrapper\nA wrapper calls the wrapper of a wrapper.", "Fix the wrapper"),
        ("PASSWORD=pässwörd7", "It is «pässwörd7»."),
        ("POSTGRES_PASSWORD=postgres\nADMIN_PASSWORD=password", "Start postgres and change the password"),
    ],
)
def test_the_secret_goes_whole_and_nothing_else(seen, later):
    first, *rest = later.split("«")
    expected = first + "".join("[REDACTED]" + part.partition("»")[2] for part in rest)
    assert repeated(seen, later.replace("«", "").replace("»", "")) == expected


@pytest.mark.parametrize(
    "arguments",
    [{"user": "app", "password": SECRET}, {"edits": [{"new": f'token = "{SECRET}"'}]}, {"argv": ["--token", SECRET]}],
)
def test_any_argument_can_give_a_secret_away(arguments):
    cleaner = Cleaner([])
    cleaner.learn_from_call(arguments, "")
    assert cleaner.clean(f"I set {SECRET}") == "I set [REDACTED]"


def test_keys_known_by_their_shape_do_not_crowd_a_secret_out():
    keys = "".join(f"\nTOKEN=ghp_{number:036}" for number in range(1000))
    assert repeated(f"PASSWORD={SECRET}{keys}", SECRET) == "[REDACTED]"


def test_a_mark_from_the_first_release_still_finds_its_secret():
    assert repeated_secrets.without_repeats("It is hunter2.", [523350]) == "It is [REDACTED]."


@pytest.mark.parametrize("host", HOSTS)
def test_a_private_name_or_number_is_not_kept_when_a_later_answer_repeats_it(user, agent_of, host):
    agent = agent_of(host)
    agent.turn("Draft the letter. <private>Payments are late for Quixotica, account 99120045.</private>")
    agent.turn("Whom was it to?", "Payments: Quixotica, on 99120045.")
    assert texts(user)[-1] == "Asked: Whom was it to?\nAnswered: Payments: [REDACTED], on [REDACTED]."
    assert len(texts(user)) == 2
