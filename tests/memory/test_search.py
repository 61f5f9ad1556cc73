"""Ranking, on the engine itself."""

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Viewer
from setup_cli.memory.search import neighbours, ranking
from setup_cli.memory.search.terms import Terms

NOON = "2026-01-05T12:00:00.000Z"
MEMORIES = [
    "The entry point is src/app/main.py",
    "The main app reads its settings from src/config.py",
    "Mark it with flaky-test and retry twice",
    "A flaky network makes the test suite slow",
    "Columns are named in snake_case",
    "Call getUserProfile before rendering",
    "Zoë prefers the café in Łódź",
    "数据库的端口是五四三三",
    "本番環境へのデプロイは金曜日に行わない",
    "데이터베이스는 매일 백업된다",
    "Deploys go through staging",
    "Развёртывание идёт по вторникам",
]


@pytest.fixture
def engine(engine_database):
    engine = Engine(engine_database, Viewer())
    keep(engine, *MEMORIES)
    return engine


def keep(engine, *texts):
    engine.put([episodes.statement(text, "p", source="test") for text in texts])


def found(engine, query):
    return [episode["text"] for episode in engine.search(query, ["p"], 5)]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("src/app/main.py", 0),
        ("main.py", 0),
        ("flaky-test", 2),
        ("snake_case", 4),
        ("snake case", 4),
        ("user profile", 5),
        ("getuserprofile", 5),
        ("get_user_profile", 5),
        ("cafe", 6),
        ("ZOE lodz", 6),
        ("cafe\u0301", 6),
        ("端口", 7),
        ("数据库端口是什么？", 7),
        ("库", 7),
        ("デプロイ", 8),
        ("ﾃﾞﾌﾟﾛｲ", 8),
        ("데이터베이스", 9),
        ("deploying", 10),
        ("what’s the deploy?", 10),
        ("РАЗВЕРТЫВАНИЕ", 11),
    ],
)
def test_the_best_match(engine, query, best):
    assert found(engine, query)[0] == MEMORIES[best]


@pytest.mark.parametrize("query", ['"', "NEAR(x y)", "scopes : *", "xyz* OR ^", "'; DROP TABLE x --", "", "🙂", "\0"])
def test_query_syntax_is_only_text(engine, query):
    assert found(engine, query) == []
    assert found(engine, f"{query} staging") == ["Deploys go through staging"]


def test_an_old_memory_is_found_among_thousands_that_share_its_common_words(engine):
    keep(engine, "The billing service cache uses the kestrel cluster")
    keep(engine, *(f"The billing service cache saw change number{n}" for n in range(4000)))
    keep(engine, "A kestrel nests outside the office")
    prompt = "Which kestrel cluster does the billing service cache use?"
    assert "kestrel cluster" in found(engine, prompt)[0]
    assert "kestrel cluster" in engine.relevant(prompt, ["p"], not_from_session=None)[0]["text"]


@pytest.mark.parametrize(
    ("prompt", "offered"),
    [
        ("How do we deploy?", [10]),
        ("Deploy the new pricing page to staging, please", [10]),
        ("How should I name these columns?", [4]),
        ("デプロイはいつですか", [8]),
        ("端口是什么", [7]),
        ("Fix the test", []),
        ("yes", []),
        ("Is it in the", []),
        ("Train a neural network to classify birdsong recordings", []),
        ("Make the checkout button bigger on the main screen", []),
    ],
)
def test_what_is_offered_unasked(engine, prompt, offered):
    texts = [episode["text"] for episode in engine.relevant(prompt, ["p"], not_from_session=None)]
    assert texts == [MEMORIES[position] for position in offered]


def say(engine, *turns, **fields):
    """Each turn is a session and a text."""
    engine.put(
        [
            {
                **episodes.statement(text, "p", source="test", kind="conversation"),
                "session": session,
                "created_at": NOON,
            }
            | fields
            for session, text in turns
        ]
    )


def test_a_turn_borrows_from_its_own_conversation_however_they_interleave(engine):
    say(engine, ("a", "Which broker for the telemetry?"), *(("b", f"Unrelated remark{n}") for n in range(5)))
    say(engine, ("a", "We picked Mosquitto"), ("b", "We picked teal"))
    assert found(engine, "telemetry broker picked")[:3] == [
        "We picked Mosquitto",
        "Which broker for the telemetry?",
        "We picked teal",
    ]


def test_a_turn_has_two_neighbours_on_each_side_at_most(engine):
    say(engine, *((session, f"Remark{n} of {session}") for n in range(6) for session in "ab"))
    seqs = [seq for (seq,) in engine.database.execute("SELECT seq FROM episodes WHERE session = 'a' ORDER BY seq")]
    turns = [ranking.Candidate(turn, ranking.Match(seq, 1), 1) for seq, turn in engine.by_seq(seqs).items()]
    assert sorted(neighbours.nearby_turns(engine.database, turns)) == [seqs[max(n - 2, 0) : n + 3] for n in range(6)]


@pytest.mark.parametrize("episodes_read", [60, 150, 400, 2_000])
def test_reading_ahead_changes_no_match(engine, episodes_read):
    every = {"kiwi": 1, "lemon": 2, "mango": 3, "olive": 4, "peach": 30}
    keep(engine, *(" ".join([f"note{n}", *(word for word in every if n % every[word] == 0)]) for n in range(128)))

    def matches(query, **how):
        effort = ranking.Effort(terms=8, episodes_read=episodes_read, candidates=200, **how)
        found = ranking.matches(engine.database, query, engine.searched_scopes(["p"]), effort)
        return [(match.seq, match.weight) for match in found]

    for query in ("kiwi", "mango olive", " ".join(every)):
        assert matches(query, reads_ahead=True) == matches(query) != []


def test_a_turn_is_offered_for_its_own_words_and_not_its_neighbours(engine):
    say(engine, ("a", "Look at telemetry, dashboards, alarms, pagers, rotas, budgets, quotas and invoices"))
    say(engine, ("a", "Mosquitto broker: one gigabyte"), ("b", "Mosquitto broker: two gigabytes"))
    offered = engine.relevant("Resize the telemetry Mosquitto broker", ["p"], not_from_session=None)
    assert sorted(episode["text"][:16] for episode in offered) == ["Mosquitto broker"] * 2


@pytest.mark.parametrize("other", [{"project": "q"}, {"kind": "advice"}])
def test_a_neighbour_from_another_project_or_of_another_kind_lends_nothing(engine, other):
    say(engine, ("a", "The telemetry broker"), **other)
    say(engine, ("a", "We picked Mosquitto"), ("b", "We picked teal"))
    texts = found(engine, "telemetry broker picked")
    assert texts.index("We picked teal") < texts.index("We picked Mosquitto")
    assert "project" not in other or "The telemetry broker" not in texts


def test_a_teammates_session_of_the_same_name_stays_private(engine_database):
    mine, theirs = (Engine(engine_database, Viewer("org", person)) for person in ("me", "them"))
    say(mine, ("a", "We picked Mosquitto"))
    alone = mine.search("telemetry picked", ["p"], 5)
    say(theirs, ("a", "The telemetry plan"))
    assert mine.search("telemetry picked", ["p"], 5) == alone


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("on 7 May", "2025-05-07"),
        ("on May 7th, 2025", "2025-05-07"),
        ("on 2025-05-07", "2025-05-07"),
        ("in May", "2025-05-20"),
        ("in May 2024", "2024-05-09"),
        ("as you may recall", "2025-08-01"),
    ],
)
def test_a_date_in_the_query_favours_that_time(engine, when, day):
    for name, date in zip("wxyz", ("2024-05-09", "2025-05-07", "2025-05-20", "2025-08-01"), strict=True):
        say(engine, (name, f"Tuned the broker {name}"), created_at=f"{date}T12:00:00.000Z")
    assert engine.search(f"What did we do to the broker {when}?", ["p"], 1)[0]["created_at"][:10] == day


def test_everyday_words_alone_recall_a_statement_but_no_earlier_turn(engine):
    say(engine, ("a", "Asked: Run the failing tests"))
    keep(engine, "Run failing tests with --lf")
    offered = engine.relevant("Run the failing tests", ["p"], not_from_session=None)
    assert [episode["text"] for episode in offered] == ["Run failing tests with --lf"]


def test_a_question_after_a_long_log_recalls_its_statement(engine):
    keep(engine, "The billing replica listens on port 6187", *(f"Worker{n} has queue{n}" for n in range(60)))
    log = " ".join(f"worker{n} queue{n}" for n in range(60)) * 3
    offered = engine.relevant(f"{log} Which port does the billing replica listen on?", ["p"], not_from_session=None)
    assert "The billing replica listens on port 6187" in [episode["text"] for episode in offered]


def test_no_text_can_pose_as_a_scope_in_the_index():
    assert not any(term.startswith("º") for term in Terms("ºs123 s123 xºs123 中ºs123 º s123").indexed())
