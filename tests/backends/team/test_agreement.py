"""When a statement becomes the team's."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.model import Selection
from setup_cli.memory.statements import agreement
from tests.backends.team.calls import ask, say

STATEMENT = "Deploys go through staging on port 8080"


@pytest.fixture
def people(server):
    return [server.person(f"person{number}@example.com", "acme", admin=number == 4) for number in range(5)]


def teams(server, people):
    return ask(server, people[3], "newest", selection={}).json()["result"]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("Use pnpm for the installs.", "please use  Pnpm for installs", True),
        ("Don’t run `make clean`!", "Do not run make clean", True),
        ("Use pnpm", "Do not use pnpm", False),
        ("Use pnpm", "Use pnpm?", False),
        ("Use pnpm, not npm", "Use npm, not pnpm", False),
        ("The port is 8080", "The port is 8081", False),
        ("The limit is 1.5", "The limit is 15", False),
        ("Keep x > 3", "Keep x < 3", False),
        ("Write it in C++", "Write it in C", False),
        ("Run git add .", "Run git add", False),
        ("Run go test ./...", "Run go test ./", False),
        ("Deploy to PROD", "Deploy to prod", False),
        ("Call getUser", "Call getuser", False),
        ("Pass -v", "Pass -V", False),
        ("Use pnpm", "Use pnpm for the acquisition project", False),
    ],
)
def test_what_counts_as_the_same(one, other, is_same):
    assert (agreement.wording(one) == agreement.wording(other)) is is_same


def test_three_make_it_the_teams_and_two_do_not(server, people):
    say(server, people[0], f"Please {STATEMENT.title()}!", source="my diary", kind="decision")
    say(server, people[0], STATEMENT.lower())
    say(server, people[1], STATEMENT)
    assert teams(server, people) == []

    mine = say(server, people[2], STATEMENT)
    [agreed] = teams(server, people)
    assert (agreed["text"], agreed["kind"], agreed["author"]) == (STATEMENT, "note", "")
    assert "diary" not in str(agreed)

    ask(server, people[2], "forget", selection={"id": mine})
    assert teams(server, people) == []


def test_nobodys_own_wording_is_shown(server, people):
    for person, text in zip(people, ["Please use pnpm", "Use the Pnpm!", "use `pnpm`"], strict=False):
        say(server, person, text)
    assert [episode["text"] for episode in teams(server, people)] == ["use pnpm"]


def test_it_is_withdrawn_when_one_of_the_three_leaves(server, people):
    for person in people[:3]:
        say(server, person, STATEMENT)
    server.remove(people[0], "acme")
    assert teams(server, people) == []


def test_three_who_speak_at_once_are_all_counted(server, people):
    with ThreadPoolExecutor(3) as pool:
        for number in range(10):
            list(pool.map(lambda person, text=f"{STATEMENT} {number}": say(server, person, text), people[:3]))
    assert len(teams(server, people)) == 10


@pytest.mark.parametrize("third", ["imported", "captured", "service key", "other org", "other project"])
def test_what_does_not_count_as_a_third_voice(server, people, third):
    for person in people[:2]:
        say(server, person, STATEMENT)
    if third in ("imported", "captured"):
        episode = episodes.statement(STATEMENT, "app", source="CLAUDE.md", audience="team")
        ask(server, people[2], "put" if third == "imported" else "capture", episodes=[episode]).raise_for_status()
    elif third == "service key":
        say(server, server.key("acme"), STATEMENT)
    elif third == "other org":
        say(server, server.person(people[2].email, "globex"), STATEMENT, org="globex")
    else:
        say(server, people[2], STATEMENT, project="another")
    assert teams(server, people) == []


def test_an_admin_can_take_it_down_for_good(server, people):
    for person in people[:3]:
        say(server, person, STATEMENT)
    selection = vars(Selection(id=teams(server, people)[0]["id"]))
    assert [ask(server, people[n], "forget", selection=selection).json()["result"] for n in (0, 4)] == [0, 1]
    say(server, people[4], STATEMENT)
    assert teams(server, people) == []
