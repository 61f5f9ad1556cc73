"""What the manual points to exists: pages, headings, commands, flags, settings and source files."""

import re
from pathlib import Path

import pytest
import typer.main

from setup_cli.cli.app import app
from setup_cli.mcp import tools

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "tests/rig/README.md"]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return _BLOCK.sub("", read(page))


def links(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield ((page.parent / name).resolve() if name else page), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def spans(page):
    return re.findall(r"`([^`]+)`", prose(page))


def commands(page):
    """The words after each `memstore`, in a shell's block or between backticks."""
    blocks = [block for language, block in _BLOCK.findall(read(page)) if language in ("sh", "console")]
    for line in [*spans(page), *"".join(blocks).splitlines()]:
        if found := re.match(r"(?:\w*\$ |\w+=\S+ )*memstore ([^#&]*)", line):
            yield re.sub(r'"[^"]*"|[\[\]]', "", found[1]).split()


def every_command(command=None, path=()):
    command = command or typer.main.get_command(app)
    yield path, command
    for name in getattr(command, "commands", ()):
        yield from every_command(command.get_command(None, name), (*path, name))


@pytest.fixture(scope="module")
def flags():
    """Of each command, by its words."""
    return {
        path: {"--help", *(flag for each in command.params for flag in (*each.opts, *each.secondary_opts))}
        for path, command in every_command()
    }


@every_page
def test_its_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name} has no heading for #{anchor}"


@every_page
def test_its_commands_and_their_flags_exist(page, flags):
    groups = {path[:-1] for path in flags}
    for words in commands(page):
        path = ()
        for word in words:
            if word.startswith("-"):
                assert word in flags[path], words
            elif path in groups and word.islower():
                path = (*path, word)
                assert path in flags, words


@pytest.mark.parametrize(
    "page", [page for page in MANUAL if page.parent.name != "contributing"], ids=lambda page: page.stem
)
def test_a_flag_that_stands_alone_belongs_to_some_command(page, flags):
    named = {span.split()[0] for span in spans(page) if span.startswith("--")}
    assert named <= set().union(*flags.values())


def test_the_readme_links_to_every_page():
    assert set(MANUAL[1:]) <= {target for target, _ in links(MANUAL[0])}


def test_the_reference_names_every_command(flags):
    assert {path[0] for path in flags if path} <= set(
        re.findall(r"[\w-]+", " ".join(spans(ROOT / "docs/using/commands.md")))
    )


def test_the_manual_names_every_setting(user):
    named = set(re.findall(r"\w+", "".join(map(read, MANUAL))))
    assert set(re.findall(r"^(\w+) =", user.run("config", "list").stdout, re.MULTILINE)) - named == set()


def test_the_reference_has_each_tools_arguments():
    table = read(ROOT / "docs/using/commands.md").partition("| Tool | Arguments |")[2].partition("\n\n")[0]
    rows = dict(re.findall(r"^\| `(\w+)` \| ([^.|]*)", table, re.MULTILINE))
    shown = {name: set(re.findall(r"`(\w+)`", re.sub(r"\(.*\)", "", cell))) for name, cell in rows.items()}

    offered = tools.offered(with_team=True, with_tasks=True)
    assert shown == {tool["name"]: set(tool["inputSchema"]["properties"]) - {"project"} for tool in offered}


def test_the_architecture_names_files_that_exist():
    files = [span for span in spans(ROOT / "docs/contributing/architecture.md") if re.fullmatch(r"\w+/[\w/.]*", span)]
    folders = (ROOT, ROOT / "setup_cli", ROOT / "setup_cli/memory")
    assert files
    assert [name for name in files if not any((folder / name).exists() for folder in folders)] == []
