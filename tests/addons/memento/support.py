import shutil
from datetime import date
from pathlib import Path

from setup_cli.addons.memento.vault import artifacts, survey
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.addons.memento.vault.table import HEADER, HEADING, Table

SAMPLES = Path(__file__).parents[2] / "samples" / "memento"
TODAY = date(2026, 7, 1)


def row(number, text, priority="settled", day="2026-06-25"):
    return f"| {number} | `{text}` | {priority} | {day} |"


def decision(name, priority="settled"):
    return artifacts.parse(f"[D] {name} — invalidates if it breaks [{priority}]")


def vault(path, *rows):
    path.mkdir(parents=True, exist_ok=True)
    (path / "_context.md").write_text("\n".join([HEADING, "", *HEADER, *rows, "", "## Related", ""]), encoding="utf-8")
    return Folder(path)


def copy_of_project(target):
    shutil.copytree(SAMPLES / "project", target, dirs_exist_ok=True)
    return Folder(target / "memento")


def surveyed(root):
    return survey.Survey(root, survey.all_under(root))


def held(path):
    """Each row's conclusion, by number."""
    return {row.number: found.conclusion for row, found in Table(Folder(path).read("_context.md")).entries}


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file() and ".git" not in file.parts}
