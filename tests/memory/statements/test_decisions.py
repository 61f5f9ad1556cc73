"""A decision is replaced when that is certain. The examples are model-labelled."""

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.briefs import Briefs
from setup_cli.memory.forgetting import derivations
from setup_cli.memory.learning.schema import Schema
from setup_cli.memory.model import Selection
from setup_cli.memory.statements import contradictions, rule_order
from tests.memory.statements.talking import engine, kept, say  # noqa: F401

REDIS = "We decided to use Redis for the session cache"
REVERSAL = "Actually, scrap that, let's go with Postgres instead"
POSTGRES = "let's go with Postgres instead [for the session cache]"
CERTAIN = [
    ("We decided to use Postgres for the session cache", REDIS),
    ("We've agreed on Hazelcast for the session cache.", REDIS),
    ("We decided not to use Redis for the session cache", REDIS),
    ("We decided to use MySQL for the session cache", POSTGRES),
    ("We decided to switch to Adyen for payments", "We decided to use Stripe for payments"),
    ("We decided to use pnpm", "Always use yarn"),
    ("We no longer use webpack", "We decided to use webpack"),
    ("Nunca uses comillas simples", "A partir de ahora, usa siempre comillas simples."),
    ("Hemos decidido usar Postgres para las sesiones", "Hemos decidido usar Redis para las sesiones"),
    ("Nunca use mocks", "Sempre use mocks"),
    ("Verwende niemals pandas", "Verwende ab jetzt immer pandas"),
    ("Verwende immer polars, niemals pandas", "Verwende immer pandas"),
    ("N'utilise jamais npm", "Utilise toujours npm"),
    ("永远不要使用npm", "以后一律使用npm"),
    ("以后请用pnpm", "始终使用npm"),
    ("npmは絶対に使わないでください", "常にnpmを使ってください"),
]
UNCERTAIN = [
    ("We decided to use Postgres for orders", REDIS),
    ("We decided to use JSON for the session cache", REDIS),
    ("We decided to use a TTL for the session cache", REDIS),
    ("We decided to use Redis Cluster for the session cache", REDIS),
    ("We decided to use TypeScript for the frontend", "We decided to use React for the frontend"),
    ("We decided to use Redis for tests", "We decided to use Postgres for tests"),
    ("We decided to use webhooks for payments", "We decided to use Stripe for payments"),
    ("We decided to use Postgres", "We decided to use Redis"),
    ("We decided to drop Python 3.10", "We decided to drop Python 3.9"),
    ("Never use -o", "Always use -a"),
    ("Nunca uses npm", "Usa siempre pnpm"),
    ("Verwende niemals pandas in Tests", "Verwende immer pandas"),
    ("永远不要使用npm", "永远不要使用yarn"),
]


@pytest.mark.parametrize(("newer", "older"), CERTAIN + UNCERTAIN, ids=ascii)
def test_what_cannot_both_hold(newer, older):
    assert contradictions.are_certain(newer, older) is ((newer, older) in CERTAIN)


@pytest.mark.parametrize(("forbids", "asks"), CERTAIN[7:8] + CERTAIN[9:11] + CERTAIN[12:14] + CERTAIN[15:], ids=ascii)
def test_a_prohibition_weighs_more_in_any_language(forbids, asks):
    heavier, lighter = (rule_order.weight(episodes.statement(each, "app", source="x")) for each in (forbids, asks))
    assert heavier > lighter > 0


def test_the_next_prompt_reverses_a_decision_once(engine):  # noqa: F811
    engine.capture(say(engine, "one", REDIS, REVERSAL))
    assert kept(engine) == {REDIS: "superseded", POSTGRES: "decision"}


@pytest.mark.parametrize(
    "prompts",
    [
        (REDIS, "Name the keys after the user", REVERSAL),
        (f"{REDIS}. Write the client with ioredis, and cover it with a test of expiry.", "Use node-redis instead"),
        (REDIS, "Let's use JSON instead"),
        (REDIS, "Let's use Postgres for orders"),
        (REDIS, "Let's use pipelining"),
        (REDIS, "Should we use Postgres instead?"),
    ],
)
def test_another_choice_may_be_about_something_else(engine, prompts):  # noqa: F811
    say(engine, "one", *prompts)
    assert list(kept(engine).values()) == ["decision"]


def test_a_choice_in_passing_replaces_a_decision_and_no_rule(engine):  # noqa: F811
    say(engine, "one", REDIS, "Always use yarn for scripts")
    say(engine, "two", "Let's use Postgres for the session cache", "Use npm instead", "Let's use npm for scripts")
    assert kept(engine) == {
        REDIS: "superseded",
        "Let's use Postgres for the session cache": "decision",
        "Always use yarn for scripts": "preference",
    }


QUEUE = "We decided to use RabbitMQ for the job queue."
SWITCHES = {
    QUEUE: [
        "We're switching the job queue from RabbitMQ to SQS.",
        "we moved the queue from `RabbitMQ` to Google Tasks last week, so the worker needs a new client",
        "We migrated from RabbitMQ to SQS",
        "We replaced RabbitMQ with Faktory.",
        "We decided to use SQS instead of RabbitMQ for the job queue",
        "Use SQS instead of RabbitMQ for the job queue",
        "SQS instead of RabbitMQ for the job queue.",
        "We no longer use RabbitMQ.",
        "We don't use RabbitMQ for the job queue anymore",
    ],
    "Always use black": ["We switched from black to ruff"],
    "We switched the job queue from Kafka to NATS": ["We decided to use SQS for the job queue"],
    "Hemos decidido usar RabbitMQ para la cola de tareas": [
        "Estamos migrando la cola de tareas de RabbitMQ a SQS",
        "Usa SQS en vez de RabbitMQ para la cola de tareas",
        "Ya no usamos RabbitMQ",
    ],
    "Decidimos usar RabbitMQ para a fila de tarefas": [
        "Migramos a fila de tarefas do RabbitMQ para o SQS",
        "Não usamos mais RabbitMQ",
    ],
    "Wir haben beschlossen, RabbitMQ für die Warteschlange zu verwenden": [
        "Wir stellen die Warteschlange von RabbitMQ auf SQS um.",
        "Wir verwenden RabbitMQ nicht mehr",
    ],
    "Wir haben uns für RabbitMQ entschieden": ["Wir sind von RabbitMQ zu SQS gewechselt"],
    "On a décidé d'utiliser RabbitMQ pour la file de tâches": [
        "On a migré la file de tâches de RabbitMQ vers SQS",
        "On n'utilise plus RabbitMQ",
    ],
    "我们决定使用RabbitMQ作为任务队列": ["我们把任务队列从RabbitMQ迁移到SQS了", "我们不再使用RabbitMQ"],
    "ジョブキューにはRabbitMQを使うことにしました。": [
        "ジョブキューをRabbitMQからSQSに移行します。",
        "RabbitMQはもう使いません。",
    ],
}


@pytest.mark.parametrize(("older", "newer"), [(old, new) for old in SWITCHES for new in SWITCHES[old]], ids=ascii)
def test_a_switch_replaces_the_choice_that_it_names(engine, older, newer):  # noqa: F811
    say(engine, "one", older)
    engine.capture(say(engine, "two", newer))
    assert kept(engine) == {older: "superseded", newer: "decision"}


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (QUEUE, "We moved the audit events from RabbitMQ to Kafka"),
        (QUEUE, "We switched from RabbitMQ to SQS in staging"),
        (QUEUE, "We switched from RabbitMQ to SQS, but went back"),
        (QUEUE, "Should we switch from RabbitMQ to SQS?"),
        (QUEUE, "If it gets slow, we move the job queue from RabbitMQ to SQS"),
        (QUEUE, "Maybe we move the job queue from RabbitMQ to SQS"),
        (QUEUE, "We no longer use RabbitMQ for email"),
        (QUEUE, "Use SQS instead of RabbitMQ"),
        ("We decided to use Celery for the job queue", "We moved the job queue from RabbitMQ to SQS"),
        ("We decided to use Redis for sessions and Kafka for events", "We no longer use Redis"),
        ("Always use yarn for scripts", "Use npm instead of yarn for scripts"),
        ("我们决定使用Redis作为缓存", "我们把任务队列从Redis迁移到SQS了"),
    ],
    ids=ascii,
)
def test_a_switch_of_something_else_or_in_doubt_replaces_nothing(engine, older, newer):  # noqa: F811
    say(engine, "one", older)
    say(engine, "two", newer)
    assert kept(engine)[older] != "superseded"


def test_a_move_that_undoes_nothing_is_not_kept(engine):  # noqa: F811
    say(engine, "one", "We moved the helper from utils to lib", "We dropped support")
    assert kept(engine) == {}


def test_forgetting_a_reversal_restores_the_decision(engine):  # noqa: F811
    captured = say(engine, "one", REDIS, REVERSAL)
    engine.forget(Selection(id=captured[-1]["id"]))
    engine.capture(captured)
    assert kept(engine) == {REDIS: "decision"}
    assert engine.search("Postgres", None, 5) == []


def test_forgetting_a_decision_takes_its_words_from_the_reversal(engine):  # noqa: F811
    engine.forget(Selection(id=say(engine, "one", REDIS, REVERSAL)[0]["id"]))
    assert kept(engine) == {"let's go with Postgres instead": "decision"}


def test_a_brief_loses_the_older_decision_with_its_turn_and_summary(engine):  # noqa: F811
    say(engine, "one", REDIS)
    briefs = Briefs(engine, Schema(), has_model=True)
    briefs.brief(["app"], refresh=True)
    engine.database.execute("UPDATE briefs SET summary = ?", ['[{"text": "It is Redis", "sources": []}]'])
    shown = [seq for (seq,) in engine.database.execute("SELECT seq FROM episodes")]
    derivations.link(engine, derivations.BRIEF, "app", shown)
    assert briefs.brief(["app"], refresh=False)["summary"]
    say(engine, "two", "We decided to use Postgres for the session cache")
    after = str(briefs.brief(["app"], refresh=False))
    assert ("Postgres" in after, "Redis" in after) == (True, False)
