"""What users, hosts and new releases do to the files between our runs."""

import json
import shutil
import tomllib

import pytest

from setup_cli.base import paths
from setup_cli.hosts.wanted_files import Required
from setup_cli.install import receipt
from tests.install.support import (
    EMPTY_GROUP,
    GROUP,
    HANDLER,
    SERVER,
    THEIRS,
    edit_json,
    hook,
    install,
    rule,
    server,
    shared,
    skill,
    snapshot,
    uninstall,
    whole_host,
)


@pytest.fixture
def path(home):
    return home / "settings.json"


def read(path):
    return json.loads(path.read_text())


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def lose_receipt():
    shutil.rmtree(paths.locate().installer)


def test_our_lines_follow_the_files_style_and_leave_comments_in_place(path):
    path.write_text('{\n\t"servers": {\n\t\t"a": {} // mine\n\t}\n}\n')
    install(shared(path, server({"command": "/memstore"})))
    assert path.read_text() == (
        '{\n\t"servers": {\n\t\t"a": {}, // mine\n\t\t"memstore": {\n\t\t\t"command": "/memstore"\n\t\t}\n\t}\n}\n'
    )


def test_comments_and_trailing_commas_far_into_a_file(path):
    text = '{"a": [' + '"//", [1,], ' * 3000 + "/* end */ 2,],\n}"
    path.write_text(text)
    assert install(shared(path, server())).changes
    uninstall(shared(path, server()))
    assert path.read_text() == text


def test_a_hand_edit_is_all_that_differs_afterwards(path):
    path.write_text('{\n  "model": "a", // why\n  "hooks": { }\n}')
    file = shared(path, hook(), server())
    install(file)
    replace(path, '"a"', '"b"')
    replace(path, "\n  }\n}", '\n  },\n  // new\n  "last": 1.0\n}')
    uninstall(file)
    assert path.read_text() == '{\n  "model": "b", // why\n  "hooks": { },\n  // new\n  "last": 1.0\n}'


def test_edits_survive_the_host_rewriting_the_file(path):
    path.write_text('{"z": 1, "servers": null}')
    file = shared(path, hook(), hook("Start"), server(), rule())
    install(file)
    edit_json(path, lambda values: values["hooks"]["Stop"].insert(0, THEIRS))
    assert not install(file).changes
    uninstall(file)
    assert path.read_text() == json.dumps(
        {"hooks": {"Stop": [THEIRS]}, "servers": None, "z": 1}, indent=3, sort_keys=True
    )


def test_a_comment_keeps_a_container_and_a_file_that_we_made(path):
    file = shared(path, server())
    install(file)
    replace(path, '"servers": {', '"servers": { // to do')
    uninstall(file)
    assert path.read_text() == '{\n  "servers": { // to do\n  }\n}\n'


def test_tables_and_comments_after_our_toml_table_stay(home):
    path = home / "config.toml"
    path.write_text('model = "a"\n')
    install(shared(path, server()))
    path.write_text(path.read_text() + '\n# Trusted.\n[projects.x]\nok = true\n\n[servers.memstore.env]\nA = "b"\n')
    uninstall(shared(path, server()))
    assert path.read_text() == 'model = "a"\n\n# Trusted.\n[projects.x]\nok = true\n'


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('servers.memstore.command = "/old/memstore"\na = 1\nservers.memstore.on = false\n', "a = 1\n"),
        ('[servers]\nmemstore = { command = "/old/memstore", on = false }\nb = 2\n', "[servers]\nb = 2\n"),
        ('servers = { memstore.command = "/old/memstore", b = 2, memstore.on = false }', "servers = { b = 2 }"),
        ('[servers.memstore]\ncommand = "/old/memstore"\non = false # for now\n[c]\n', "[c]\n"),
    ],
)
def test_our_toml_entry_is_updated_in_any_spelling_and_keeps_the_users_keys(home, text, left):
    path = home / "config.toml"
    path.write_text(text)
    install(shared(path, server()))
    assert tomllib.loads(path.read_text())["servers"]["memstore"] == SERVER | {"on": False}
    uninstall(shared(path, server()))
    assert path.read_text() == left


def test_toml_with_an_inline_table_over_several_lines(home):
    path, text = home / "config.toml", 'servers = {\n  a = { command = "a" }, # mine\n}\n'
    path.write_text(text)
    install(shared(path, server({"command": "/memstore"})))
    assert path.read_text() == text.replace("mine\n", 'mine\n  memstore = { command = "/memstore" },\n')
    uninstall(shared(path, server()))
    assert path.read_text() == text


def test_an_upgrade_drops_our_old_keys_and_keeps_the_users(path):
    install(shared(path, server(SERVER | {"old": 1, "env": {"OURS": "1"}})))
    edit_json(path, lambda values: values["servers"]["memstore"]["env"].update(THEIRS="2"))
    install(shared(path, server()))
    assert read(path)["servers"]["memstore"] == SERVER | {"env": {"THEIRS": "2"}}


def test_a_moved_program_is_updated_where_it_stands_and_copies_go(path):
    old = {"hooks": [{"command": "/old/memstore hook", "async": True}]}
    path.write_text(json.dumps({"hooks": {"Stop": [old, THEIRS, old]}}))
    install(shared(path, hook()))
    assert read(path)["hooks"]["Stop"] == [{"hooks": [HANDLER | {"async": True}]}, THEIRS]


def test_a_placeholder_holds_our_position_and_is_used_again(path):
    file = shared(path, hook(placeholder=EMPTY_GROUP))
    install(file)
    edit_json(path, lambda values: values["hooks"]["Stop"].append(THEIRS))
    for _ in range(2):
        uninstall(file)
        assert read(path)["hooks"]["Stop"] == [EMPTY_GROUP, THEIRS]
        install(file)
        assert read(path)["hooks"]["Stop"] == [GROUP, THEIRS]


def test_the_users_handler_in_our_group_stays(path):
    install(shared(path, hook()))
    edit_json(path, lambda values: values["hooks"]["Stop"][0]["hooks"].extend(THEIRS["hooks"]))
    moved = HANDLER | {"command": "/new/memstore hook"}
    file = shared(path, hook(value={"hooks": [moved]}))
    install(file)
    assert read(path)["hooks"]["Stop"] == [{"hooks": [moved, *THEIRS["hooks"]]}]
    uninstall(file)
    assert read(path)["hooks"]["Stop"] == [THEIRS]


def test_a_rule_that_the_user_had_before_us_stays(path):
    text = '{"permissions": {"allow": ["search"]}}'
    path.write_text(text)
    file = shared(path, hook(), rule("search"), rule("save"))
    install(file)
    install(file)
    assert read(path)["permissions"]["allow"] == ["search", "save"]
    for _ in range(2):
        uninstall(file)
        assert path.read_text() == text


def test_a_required_key_stays_once_the_user_depends_on_it(path):
    file = shared(path, Required(("version",), 1), hook())
    install(file)
    edit_json(path, lambda values: values["hooks"].update(Start=[THEIRS]))
    uninstall(file)
    assert read(path) == {"version": 1, "hooks": {"Start": [THEIRS]}}


def test_a_server_that_the_user_put_in_place_of_ours_stays(path):
    install(shared(path, server()))
    edit_json(path, lambda values: values["servers"].update(memstore={"command": "other"}))
    assert not uninstall(shared(path, server())).changes


def test_an_upgrade_takes_out_what_is_no_longer_wanted(home, path):
    install(shared(path, hook("Old")), shared(home / "old.json", server()), skill(home, "memstore-old"), skill(home))
    edit_json(path, lambda values: values["hooks"]["Old"][0]["hooks"][0].update(timeout=9))
    new = skill(home, content=b"New.\n")
    install(shared(path, hook()), new)
    assert read(path) == {"hooks": {"Stop": [GROUP]}}
    assert not (home / "old.json").exists()
    assert list((home / "skills").iterdir()) == [new.path.parent]
    assert new.path.read_bytes() == b"New.\n"


def test_an_edited_skill_is_kept(home):
    file = skill(home)
    install(file)
    file.path.write_text("Mine.")
    assert install(skill(home, content=b"New.\n")).kept == uninstall(file).kept == [file.path]
    assert file.path.read_text() == "Mine."


@pytest.mark.parametrize("installs_again", [False, True])
def test_a_lost_receipt(home, installs_again):
    folder = home / ".agent"
    folder.mkdir()
    (folder / "settings.json").write_text('{\n  "model": "a"\n}\n')
    (folder / "skills").mkdir()
    before = snapshot(home)
    wanted = [*whole_host(folder), shared(folder / "rules.json", rule())]
    install(*wanted)
    lose_receipt()
    if installs_again:
        assert not install(*wanted).changes
    uninstall(*wanted)
    assert snapshot(home) == before


def test_a_changed_folder_override_keeps_both_until_uninstall(home):
    common = skill(home / ".agents")
    work, personal = [*whole_host(home / "work"), common], [*whole_host(home / "personal"), common]
    install(*work)
    first = snapshot(home / "work")
    install(*personal)
    assert snapshot(home / "work") == first
    assert not install(*work).changes
    uninstall(*whole_host(home / "third"))
    assert snapshot(home) == {}


def test_an_override_that_is_a_link_to_the_same_folder(home):
    (home / "real").mkdir()
    (home / "real" / "settings.json").write_text('{"hooks": null}')
    (home / "link").symlink_to("real")
    before = snapshot(home)
    install(*whole_host(home / "real"))
    assert not install(*whole_host(home / "link")).changes
    uninstall(*whole_host(home / "real"))
    assert snapshot(home) == before


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_two_owners_share_folders_and_files(home, order):
    common = [skill(home / ".agents"), shared(home / ".agents" / "mcp.json", server())]
    wanted = {owner: [*common, skill(home / ".agents", owner)] for owner in "ab"}
    for owner in "ab":
        install(*wanted[owner], owner=owner)
    first, last = order
    uninstall(*wanted[first], owner=first)
    assert receipt.owners(paths.locate()) == [last]
    assert not install(*wanted[last], owner=last).changes
    uninstall(*wanted[last], owner=last)
    assert snapshot(home) == {}
