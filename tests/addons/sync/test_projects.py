"""Which projects are one across machines, and which stay on theirs."""

import shutil

import pytest

from setup_cli.addons.sync import membership, syncing
from setup_cli.base import clock
from setup_cli.base.contexts import Contexts, Team
from setup_cli.memory.model import GENERAL
from setup_cli.memory.tasks import record, summaries
from tests.addons.sync.machines import plaintext, settle
from tests.addons.sync.test_forgetting import converse
from tests.support import git, make_repo

NOTE = "The queue runs on port 7001"


def repository(folder, message="Begin", remote=None):
    git(make_repo(folder), "commit", "--allow-empty", "--message", message)
    if remote:
        git(folder, "remote", "add", "origin", f"https://{remote}")
    return folder


def clone(folder, to):
    return shutil.copytree(folder, to)


def keep_out(machine, *names):
    joined = membership.load(machine.folders)
    joined.kept_out = list(names)
    joined.save(machine.folders)


def test_a_repository_with_no_remote_is_matched_by_its_first_commit(laptop, desktop, tmp_path):
    original = repository(tmp_path / "one" / "shop")
    here, there = laptop.project_at(original), desktop.project_at(clone(original, tmp_path / "two" / "webshop"))
    for machine, project in ((laptop, here), (desktop, there)):
        machine.remember("Always run the linter first", project)
        machine.remember(f"Said in {machine.home.name}", project)

    settle(laptop, desktop)

    everything = ["Always run the linter first", "Said in desktop", "Said in laptop"]
    assert laptop.texts(projects=[here]) == desktop.texts(projects=[there]) == everything
    assert [each["id"] for each in laptop.memories()] == [each["id"] for each in desktop.memories()]


def test_a_clone_that_comes_later_gets_what_had_arrived_and_nothing_is_sent_again(laptop, desktop, tmp_path):
    original = repository(tmp_path / "shop")
    converse(laptop, "Where is the okapi?", project=laptop.project_at(original))
    settle(laptop, desktop)
    assert desktop.memories()[0]["project"].startswith(f"{original} (on ")

    there = desktop.project_at(clone(original, tmp_path / "clone"))

    assert desktop.sync().sent == 0
    assert len(desktop.memories(projects=[there])) == 1
    assert there in desktop.dump()["sessions"][0]


def test_a_statement_that_is_forgotten_here_goes_under_its_id_there(laptop, desktop, tmp_path):
    original = repository(tmp_path / "shop")
    desktop.remember("Use pnpm", desktop.project_at(clone(original, tmp_path / "clone")))
    laptop.forget(laptop.remember("Use pnpm", laptop.project_at(original)))
    settle(laptop, desktop)
    assert laptop.memories() == desktop.memories() == []


def test_two_repositories_at_one_path_stay_apart_and_two_plain_folders_do_not(laptop, desktop, tmp_path):
    (tmp_path / "notes").mkdir()
    for project in (repository(tmp_path / "app"), tmp_path / "notes"):
        laptop.remember(NOTE, laptop.project_at(project))
    laptop.sync()
    shutil.rmtree(tmp_path / "app")
    app, notes = map(desktop.project_at, (repository(tmp_path / "app", "Another"), tmp_path / "notes"))

    desktop.sync()

    assert (desktop.texts(projects=[app]), desktop.texts(projects=[notes])) == ([], [NOTE])


def test_forks_stay_apart_and_repositories_from_one_template_go_by_their_names(laptop, desktop, tmp_path):
    template = repository(tmp_path / "template")
    for name in ("shop", "blog"):
        laptop.remember(f"About the {name}", laptop.project_at(clone(template, tmp_path / "one" / name)))
    upstream = repository(tmp_path / "upstream", "Other", remote="example.com/acme/app")
    laptop.remember("About upstream", laptop.project_at(upstream))
    git(fork := clone(upstream, tmp_path / "fork"), "remote", "set-url", "origin", "https://example.com/me/app")
    names = [desktop.project_at(each) for each in (clone(template, tmp_path / "two" / "blog"), fork)]

    settle(laptop, desktop)

    assert [desktop.texts(projects=[name]) for name in names] == [["About the blog"], []]


@pytest.mark.parametrize("earlier", [None, "example.com/acme/old"])
def test_a_project_stays_one_when_only_one_machine_has_its_new_remote(laptop, desktop, tmp_path, earlier):
    original = repository(tmp_path / "shop", remote=earlier)
    there = desktop.project_at(clone(original, tmp_path / "clone"))
    laptop.remember(NOTE, old := laptop.project_at(original))
    settle(laptop, desktop)

    git(original, "remote", "set-url" if earlier else "add", "origin", "https://example.com/acme/new")
    new = laptop.project_at(original)
    with laptop.store() as engine:  # As the worker does.
        engine.move({"projects": [old], "into": new, "checkout": "", "sessions": [], "ids": []})
    laptop.remember("Said after the move", new)
    desktop.remember("Said on the desktop", there)
    settle(laptop, desktop)

    assert laptop.texts(projects=[new]) == desktop.texts(projects=[there]) == laptop.texts()
    assert len(laptop.texts()) == 3


def test_projects_that_the_user_merges_on_one_machine_are_one_on_both(laptop, desktop, tmp_path):
    here, there = laptop.project_at(repository(tmp_path / "a")), desktop.project_at(repository(tmp_path / "b", "Other"))
    laptop.remember(NOTE, here)
    settle(laptop, desktop)

    with desktop.at_home():
        syncing.link_projects(desktop.folders, desktop.memories()[0]["project"], there)
    laptop.remember("Said on the laptop", here)
    desktop.remember("Said on the desktop", there)
    settle(laptop, desktop)

    assert len(laptop.texts(projects=[here])) == len(desktop.texts(projects=[there])) == 3


def fill(machine, project):
    converse(machine, "Where is the okapi?", project=project)
    machine.remember("Always greet the tapir", GENERAL, said_in=project)
    machine.forget(machine.remember("The lemur was a mistake", project))
    machine.forget(projects=[project], before="2020-01-01")
    for title, places in (("Feed the capybara", [project]), ("Upgrade everything", ["example.com/site", project])):
        task = record.Task(f"{len(title):016x}", title, "terminal", clock.now())
        task.projects = places
        with machine.store() as engine, engine.transaction():
            engine.write(task.episode())


def test_nothing_of_a_project_that_is_kept_out_goes_even_after_a_rename(laptop, desktop, tmp_path):
    folder = repository(tmp_path / "hush", remote="example.com/client/hush")
    keep_out(laptop, project := laptop.project_at(folder))
    fill(laptop, project)
    git(folder, "remote", "set-url", "origin", "https://example.com/client/hush-two")
    laptop.remember(NOTE, laptop.project_at(folder))

    settle(laptop, desktop)

    assert desktop.texts() == ["Upgrade everything"]
    assert "hush" not in plaintext(laptop.folder)


def test_a_task_that_began_in_a_project_that_is_kept_out_stays_with_all_its_summaries(laptop, desktop):
    task = record.Task("0123456789abcdef", "Feed the capybara", "terminal", clock.now())
    task.projects = ["example.com/hush", "example.com/site"]
    with laptop.store() as engine, engine.transaction():
        engine.write(task.episode())
        engine.write(summaries.summary(task, "example.com/site", "", [], clock.now()))
    laptop.sync()

    keep_out(laptop, "example.com/hush")
    laptop.sync()
    assert "capybara" not in plaintext(laptop.folder)
    laptop.forget(projects=["example.com/hush"])
    laptop.sync()
    assert "capybara" not in plaintext(laptop.folder)

    keep_out(laptop)
    settle(laptop, desktop)
    assert len(desktop.memories()) == 2


def test_a_rule_that_is_moved_out_of_it_goes_without_its_earlier_texts(laptop, desktop):
    keep_out(laptop, "example.com/hush")
    key = laptop.remember("Always greet the tapir and the guests", "example.com/hush")
    laptop.sync()
    laptop.revise(key, text="Always greet the guests", project=GENERAL)
    settle(laptop, desktop)
    assert desktop.texts() == ["Always greet the guests"]
    assert len(laptop.texts()) == 2


@pytest.mark.parametrize("selection", [{"projects": ["example.com/hush"]}, {"before": "2999-01-01"}])
def test_another_machines_forget_spares_what_has_never_left_this_one(laptop, desktop, selection):
    laptop.remember("Sent by mistake", "example.com/hush")
    settle(laptop, desktop)
    keep_out(laptop, "example.com/hush")
    converse(laptop, "Where is the okapi?", project="example.com/hush")
    desktop.forget(**selection)

    settle(desktop, laptop)
    assert (laptop.texts(), desktop.texts()) == (["Asked: Where is the okapi?\nAnswered: Done."], [])

    keep_out(laptop)
    settle(laptop, desktop)
    assert laptop.dump() == desktop.dump()
    assert [len(desktop.dump()[table]) for table in ("episodes", "traces", "sessions")] == [1, 1, 1]


def test_a_plain_folder_keeps_out_the_projects_below_it_but_the_home_does_not(laptop, desktop):
    (notes := laptop.home / "clients" / "notes").mkdir(parents=True)
    for folder in (notes, repository(notes.with_name("hush"), remote="example.com/client/hush")):
        laptop.remember("Greet the tapir", laptop.project_at(folder))
    laptop.remember(NOTE, laptop.project_at(repository(laptop.home / "clients-site")))
    keep_out(laptop, laptop.project_at(notes.parent), laptop.project_at(laptop.home))
    settle(laptop, desktop)
    assert desktop.texts() == [NOTE]


def test_a_task_keeps_its_hidden_project_when_another_machine_changes_it(laptop, desktop):
    keep_out(laptop, "example.com/hush")
    fill(laptop, "example.com/hush")
    settle(laptop, desktop)
    with desktop.store() as engine, engine.transaction():
        [task] = record.stored_in(engine)
        task.start(clock.now())
        engine.write(task.episode())

    settle(desktop, laptop)

    found = laptop.get(task.id)
    assert (found["status"], sorted(found["worked_in"])) == ("active", ["example.com/hush", "example.com/site"])
    assert "hush" not in plaintext(laptop.folder)


def test_a_project_that_is_kept_out_later_leaves_the_location_and_can_be_let_in_again(laptop, desktop):
    fill(laptop, "example.com/hush")
    laptop.sync()
    keep_out(laptop, "example.com/hush")
    laptop.sync()
    assert not any(words in plaintext(laptop.folder) for words in ("hush", "okapi", "tapir", "capybara"))

    keep_out(laptop)
    settle(laptop, desktop)

    assert desktop.dump() == laptop.dump()


def test_a_teams_project_stays_but_a_general_rule_that_was_said_in_it_travels(laptop, desktop, tmp_path):
    project = laptop.project_at(repository(tmp_path / "web", remote="example.com/acme/web"))
    fill(laptop, project)
    contexts = Contexts(laptop.folders)
    contexts.add(Team("https://memory.example.com", "acme", "me", "me@example.com", ["example.com/acme"]))
    contexts.save()

    settle(laptop, desktop)

    assert desktop.texts() == ["Always greet the tapir", "Feed the capybara", "Upgrade everything"]
    assert "okapi" not in plaintext(laptop.folder)

    shutil.rmtree(tmp_path / "web")
    laptop.remember(NOTE, laptop.project_at(repository(tmp_path / "web", "Another", remote="example.com/me/other")))
    laptop.sync()
    assert NOTE in plaintext(laptop.folder)
    assert "okapi" not in plaintext(laptop.folder)
