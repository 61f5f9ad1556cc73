"""The pages in headless Chromium. Each is saved under the test's tmp_path: light on a desktop, and dark on a phone."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.agent import Agent, stored
from tests.rig.programs import FOLDER
from tests.server.visitor import PASSWORD
from tests.support import git
from tests.web.browsing import running_ui

pytestmark = pytest.mark.real

QUESTION = "Which port does the staging database listen on?"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium is missing")
        page, errors = chromium.new_page(), []
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
        yield page
        assert errors == []


@pytest.fixture
def check(page, tmp_path):
    """The page must have no finding of axe's, of any weight, and must not scroll sideways."""
    axe = (FOLDER / "oidc/node_modules/axe-core/axe.min.js").read_text()

    def check(name):
        page.evaluate(axe)
        for scheme, width in (("dark", 360), ("light", 1200)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            picture = page.screenshot(path=tmp_path / f"{name}-{scheme}.png", full_page=True)
            assert int.from_bytes(picture[16:20]) == width, f"{name} scrolls sideways"
            found = page.evaluate("axe.run()")["violations"]
            assert [(name, scheme, each["id"], each["nodes"][0]["html"]) for each in found] == []

    return check


def test_a_wrong_memory_is_found_from_its_conversation_and_corrected(machine, page):
    machine.run("remember", "The staging database listens on port 61873.")
    wrong = machine.turn("claude", QUESTION, answer="The staging database is on port 61873.")
    assert "61873" in wrong.sent(0)

    with running_ui(machine, "--no-browser") as (_, link):
        page.goto(link)
        page.get_by_role("link", name="Conversations").click()
        page.get_by_role("link", name=QUESTION).click()
        page.get_by_role("listitem").filter(has_text="It shares words").last.get_by_role("link", name="Edit").click()
        page.get_by_label("What agents are told").fill("The staging database listens on port 72984.")
        page.get_by_role("button", name="Save").dblclick()
        expect(page.get_by_role("status").first).to_contain_text("Saved")
        page.get_by_role("link", name="The conversation").click()
        expect(page.get_by_role("link", name="port 72984")).to_be_visible()

    for host in ("codex", "claude"):
        sent = machine.turn(host, QUESTION).sent(0)
        assert "72984" in sent
        assert "61873" not in sent


def test_searching_and_forgetting_by_keyboard_with_reload_and_back(user, page):
    for text in ("The staging database is old", "The staging queue is new", "Invoices are numbered"):
        user.run("remember", text)
    with running_ui(user, "--no-browser") as (process, link):
        page.goto(link)
        page.keyboard.type("/stag")
        expect(page.get_by_role("heading", name="2 matches")).to_be_visible()
        expect(page).to_have_url(re.compile("q=stag&"))
        page.get_by_role("link", name="is old").click()
        page.go_back()
        page.reload()
        expect(page.get_by_role("searchbox")).to_have_value("stag")
        page.keyboard.type("jxjx")
        expect(page.get_by_text("2 ticked")).to_be_visible()
        page.get_by_role("button", name="Forget…").press("Enter")
        page.get_by_role("button", name="Forget 2 memories").dblclick()
        expect(page.get_by_text("Nothing matches")).to_be_visible()
        page.reload()
        expect(page.get_by_text("Forgotten.")).to_have_count(0)
        assert [each["text"] for each in stored(user)] == ["Invoices are numbered"]
        process.terminate()
        process.wait()
        page.get_by_role("searchbox").fill("inv")
        expect(page.get_by_role("alert")).to_contain_text("memstore ui again")


def test_a_slow_double_click_does_not_act_on_the_next_row(user, page):
    agent = Agent(user, "claude")
    for thing in ("comments to the code", "emojis to the headings", "colours to the logs"):
        agent.turn(f"Don't add {thing}")
    with running_ui(user, "--no-browser") as (_, link):
        page.goto(link.replace("memories", "review"))
        page.get_by_role("button", name="Accept").first.click()
        with page.expect_navigation():
            page.get_by_role("button", name="Accept").first.click()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.get_by_role("link", name="Memories").click()
    assert [each["kind"] for each in stored(user)].count("suggestion") == 1


def test_every_local_page_passes_axe(user, page, check):
    (user.home / ".codex").mkdir()
    user.run("hooks", "install", "--harness", "claude")
    with running_ui(user, "--no-browser") as (_, link):
        base = link.rpartition("/")[0]
        for name in ("memories", "conversations", "review", "team", "add", "memory?id=0"):
            page.goto(f"{base}/{name}")
            check(f"empty-{name.partition('?')[0]}")
        edited, session = fill(user)
        for address in (
            "memories", "conversations", f"conversation?session={session}", "review", f"memory?id={edited}&done=saved",
            f"forget?id={edited}", "connect?agent=codex&to=connect", "connect?agent=claude&to=disconnect",
        ):  # fmt: skip
            page.goto(f"{base}/{address}")
            check(address.partition("?")[0])
        page.goto(link)
        page.get_by_role("checkbox").first.check()
        check("ticked")
        page.goto(f"{base}/agents")
        expect(page.get_by_role("heading", name="Memory itself")).to_be_visible()
        check("agents")


def test_the_servers_pages_pass_axe(live_server, page, check):
    live_server.person("admin@example.com", "acme", admin=True, password=PASSWORD)
    live_server.post("/api/orgs/acme/requests", live_server.person("asker@example.com"))
    live_server.key("acme")
    page.goto(f"{live_server.url}/orgs/acme/add")
    page.get_by_label("Email").fill("admin@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("What should agents know?").fill("Never deploy on Fridays")
    page.get_by_label("Share it with the team").check()
    page.get_by_role("button", name="Remember").click()
    page.get_by_role("link", name="Team").click()
    page.get_by_role("searchbox").fill("Frid")
    expect(page).to_have_url(re.compile("q=Frid"))
    expect(page.get_by_role("link", name="Never deploy")).to_be_visible()
    check("team")
    page.get_by_role("link", name="Members and keys").click()
    page.get_by_label("Email").fill("new@example.com")
    page.get_by_role("button", name="Invite").dblclick()
    expect(page.get_by_text("/invitations/")).to_be_visible()
    check("admin")


def fill(user):
    """Give every part of every page something to show. Returns an edited memory's id, and a conversation's."""
    (user.repo / "cart.py").write_text("def total(): pass\n")
    git(user.repo, "add", ".")
    git(user.repo, "commit", "-m", "Add the cart")
    texts = ["Totals are rounded in cart.py", "x" * 300, *(f"Note {number}" for number in range(55))]
    rules = [{"text": f"Keep functions under {size} lines", "kind": "preference"} for size in (40, 80)]
    (user.home / "load.jsonl").write_text("\n".join(map(json.dumps, [*rules, *({"text": text} for text in texts)])))
    user.run("import", "jsonl", user.home / "load.jsonl")
    edited = user.run("remember", "The staging database listens on port 1").stdout.strip()
    user.run("edit", edited, "--text", "The staging database listens on port 2")
    user.run("edit", user.run("remember", "The moon is cheese").stdout.strip(), "--wrong")
    agent = Agent(user, "claude")
    agent.start()
    agent.turn(QUESTION, "On port 2.")
    agent.turn("Don't add comments to the code")
    user.run("flush")
    git(user.repo, "rm", "cart.py")
    git(user.repo, "commit", "-m", "Drop the cart")
    user.run("flush")
    user.run("pause", "--project")
    return edited, agent.session
