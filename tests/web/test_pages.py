"""What a person can do on this machine's pages."""

import json
import sys

import pytest
from starlette.testclient import TestClient

from setup_cli.web.local import LocalPages
from tests.agent import Agent, files_holding, stored, texts
from tests.support import git
from tests.web.browsing import Page

FACT = "The staging database listens on port 54320987."
QUESTION = "Which port does the staging database listen on?"
MARKUP = "<img src=x onerror=alert(1)></textarea><script>alert(2)</script>\"'><b>"


@pytest.fixture
def ui(user, monkeypatch):
    """Opens a page by its address."""
    monkeypatch.chdir(user.repo)
    pages = LocalPages(8123, str(user.repo))
    client = TestClient(pages.app)
    return Page(client, client.get(pages.link)).open


def load(user, *memories):
    (user.home / "load.jsonl").write_text("".join(json.dumps(each) + "\n" for each in memories))
    user.run("import", "jsonl", user.home / "load.jsonl")


def told(user, prompt="Hello"):
    return Agent(user, "claude", env={"MEMSTORE_CAPTURE": "off"}).opening(prompt)


@pytest.mark.parametrize(
    ("address", "next_step"),
    [
        ("memories", "add one yourself"),
        ("conversations", "Talk to an agent"),
        ("review", "Come back"),
        ("team", "memstore join"),
    ],
)
def test_an_empty_page_says_what_to_do_and_makes_no_store(user, ui, address, next_step):
    assert next_step in ui(address).text
    assert not (user.data / "memory.db").exists()


def test_rules_come_first_as_the_agent_gets_them_and_the_rest_is_paged(user, ui):
    rules = [
        {"text": f"Always do {name}", "kind": "preference", "created_at": f"2025-01-0{day}"}
        for day, name in enumerate("xyz", 1)
    ]
    load(user, *rules, *({"text": f"Note {number:03}"} for number in range(60)))
    page = ui("memories")
    for text in (page.text, told(user)):
        assert text.index("do z") < text.index("do y") < text.index("do x")
    assert page.text.index("do x") < page.text.index("Note 059")
    older = page.follow("Older").text
    assert (page.text.count("Note 0"), older.count("Note 0")) == (50, 10)
    assert "Always" not in older


def test_filters(user, ui, agent_of):
    load(
        user,
        {"text": "An old invoice", "created_at": "2025-03-04T12:00:00"},
        {"text": "A far invoice", "project": "far"},
    )
    agent_of("codex").turn("Fix the invoice")

    def found(query):
        text = ui(f"memories?{query}").text
        return [word for word in ("old", "far", "the") if f"{word} invoice" in text]

    assert found("q=invo") == ["old", "the"]
    assert found("q=invo&project=*") == ["old", "far", "the"]
    assert found("project=far") == ["far"]
    assert found("agent=Codex") == found("kind=conversation") == found("since=2025-03-05") == ["the"]
    assert found("since=2025-03-04&until=2025-03-04") == ["old"]
    assert "Nothing matches" in ui("memories?q=zebra").text
    key = user.run("remember", "Всегда запускай Миграции").stdout.strip()
    assert all("запускай" in ui(f"memories?q={words}").text for words in ("всег+мигр", key[:8]))


@pytest.mark.parametrize(
    "address",
    [
        "memories?since=soon",
        "memories?until=9999-12-31",
        "memories?page=-1",
        "memories?page=" + "9" * 50,
        "memories?page=²",
        "memories?q=%00%22(",
        "memories?project=%00",
        "memory",
        "memory?id=abc",
        "conversation",
        "conversation?session=x",
        "forget",
        "forget?id=zz",
        "connect?agent=nobody",
    ],
)
def test_a_bad_address_gets_a_page(user, ui, address):
    user.run("remember", FACT)
    assert ui(address).status in (200, 400, 404)


def test_add_edit_pin_and_move_each_pressed_twice(user, ui):
    form = ui("memories").follow("Add a memory")
    page = [form.press("Remember", text=FACT) for _ in range(2)][-1]
    page = [
        page.press("Save", text=FACT.replace("54320987", "65430987"), scope="(general)", kind="fact") for _ in range(2)
    ][-1]
    page = [page.press("Pin") for _ in range(2)][-1]
    [memory] = user.json("list")["results"]
    assert (memory["project"], memory["kind"], memory["pinned"]) == ("(general)", "fact", True)
    assert len(user.json("show", memory["id"])["history"]) == 1
    assert "54320987" in page.text.partition("History")[2]
    assert "65430987" in told(user)


def test_a_refused_form_keeps_what_was_typed_and_an_old_tab_undoes_nothing(user, ui):
    key = user.run("remember", FACT).stdout.strip()
    user.run("remember", "Taken words")
    old_tab = ui(f"memory?id={key}")
    refused = old_tab.press("Save", text="Taken words")
    assert (refused.status, "says that already" in refused.text) == (400, True)
    assert "Taken words</textarea>" in refused.html
    user.run("edit", key, "--text", "Newer words")
    old_tab.press("Save", kind="decision")
    assert (user.json("show", key)["text"], user.json("show", key)["kind"]) == ("Newer words", "decision")


def test_forgetting_several_after_a_preview(user, ui, agent_of):
    keys = [user.run("remember", text).stdout.strip() for text in (FACT, "The launch is in March", "It stays")]
    agent_of("claude").turn("Hello", f"I know this: {FACT}")
    preview = ui("memories").press("Forget…", id=keys[:2])
    assert "I know this" in preview.text.partition("To lose those words")[2]
    assert len(stored(user)) == 4
    assert all("Forgotten" in preview.press("Forget 2 memories").text for _ in range(2))
    assert "It stays" in texts(user)
    assert not files_holding(user.data, "54320987") + files_holding(user.data, "march")


def test_a_recall_is_marked_wrong_in_its_conversation_which_can_be_rated(user, ui, agent_of):
    user.run("remember", FACT)
    agent_of("claude").turn(QUESTION, "I would have to look.")
    page = ui("conversations").follow(QUESTION)
    assert "It shares words with the prompt" in page.text
    page = page.press("Mark wrong")
    assert "54320987" not in told(user, QUESTION)
    assert FACT in ui("review").text.partition("Marked wrong")[2]
    page = page.press("Undo").press("It went badly", reason="Too slow")
    assert "54320987" in told(user, QUESTION)
    assert [(each["reward"], each["reason"]) for each in user.json("sessions")["sessions"]] == [(-1, "Too slow")]


def test_review_of_suggestions(user, ui, agent_of):
    agent = agent_of("claude")
    agent.turn("Don't add comments to the code")
    agent.turn("Don't add emojis to the headings")
    page = ui("review").press("Accept").follow("Drop…").press("Forget 1 memory")
    assert "Nothing to review" in page.text
    assert [each["text"] for each in stored(user) if each["kind"] != "conversation"] == [
        "Don't add emojis to the headings"
    ]
    assert "emojis" in told(user).partition("preferences")[2]


@pytest.mark.parametrize(("button", "left"), [("Keep this one", ["80"]), ("Both hold", ["40", "80"])])
def test_review_of_conflicts(user, ui, button, left):
    user.run("remember", "--kind", "preference", "--general", "Keep functions under 40 lines")
    user.run("remember", "--kind", "preference", "Keep functions under 80 lines")
    assert "Nothing to review" in ui("review").press(button).text
    assert [size for size in ("40", "80") if f"under {size}" in told(user)] == left


def test_review_of_stale_memories(user, ui):
    (user.repo / "cart.py").write_text("def total(): pass\n")
    git(user.repo, "add", ".")
    git(user.repo, "commit", "-m", "Add the cart")
    user.run("remember", "Totals are rounded in cart.py")
    user.run("flush")
    git(user.repo, "rm", "cart.py")
    git(user.repo, "commit", "-m", "Drop the cart")
    user.run("flush")
    page = ui("review")
    assert "cart.py was deleted" in page.text
    page.press("Still true")
    user.run("flush")
    assert "Nothing to review" in ui("review").text


def test_an_agent_is_connected_only_as_the_diff_showed(user, ui, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(user.program)])
    (settings := user.home / ".claude" / "settings.json").parent.mkdir()
    settings.write_text(original := '{\n  "theme": "dark"\n}\n')
    preview = ui("agents").follow("Connect…")
    assert "hook --harness claude" in preview.text or '"hook"' in preview.text
    assert preview.press("Connect Claude Code", seen="another").status == 409
    assert settings.read_text() == original
    page = [preview.press("Connect Claude Code") for _ in range(2)][-1]
    assert "SessionStart" in settings.read_text()
    page.follow("Disconnect…").press("Disconnect Claude Code")
    assert settings.read_text() == original


def test_pausing_and_the_plot(user, ui, agent_of, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(user.program)])
    user.run("remember", FACT)
    context = agent_of("claude").ask(QUESTION)
    page = ui("agents").press("Pause in this project")
    assert "Memories recalled 1 Most" in page.text
    assert f"Characters added to context {len(context.encode()) + 1:,} " in page.text
    agent_of("claude").turn("Unheard")
    page.press("Resume")
    agent_of("claude").turn("Heard")
    assert [text for text in texts(user) if "eard" in text] == ["Asked: Heard\nAnswered: Done."]


def test_text_is_never_markup_and_no_link_leads_away(user, ui, agent_of):
    key = user.run("remember", "--kind", "preference", "--source", MARKUP, f"Old {MARKUP}").stdout.strip()
    user.run("edit", key, "--text", MARKUP)
    load(user, {"text": MARKUP, "project": MARKUP, "kind": "<b>", "session": MARKUP})
    (agent := agent_of("claude")).turn(MARKUP, MARKUP)
    addresses = ["memories?project=*", "conversations", f"conversation?session={agent.session}", f"forget?id={key}"]
    addresses += [
        f"memory?id={key}&back={back}" for back in ("//evil.test", "javascript:alert(1)", "https://evil.test")
    ]
    for page in map(ui, [*addresses, f"memories?q={MARKUP}&done={MARKUP}"]):
        assert "alert(2)" in page.text
        assert [tag for tag, _ in page.tags if tag in ("img", "b", "script")] == ["script"]
        assert not any(name.startswith("on") for _, attributes in page.tags for name in attributes)
        assert not any(address.startswith(("//", "javascript", "http")) for _, address in page.links)
