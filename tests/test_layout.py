"""The contracts of docs/contributing/architecture.md that import-linter cannot hold."""

import graphlib
import importlib
import pkgutil
import re
from pathlib import Path

import grimp
import pytest

import setup_cli
from setup_cli import addons, hosts
from setup_cli.state.data_files import DATA_FILES

SOURCE = Path(setup_cli.__file__).parent
MEMBERS = ("opening", "on_words", "after_event", "after_change", "exchange", "files_holding", "unread_files")


def found_in(pattern, *folders):
    files = [path for folder in folders for path in (SOURCE / folder).rglob("*.py")]
    assert files
    return {(path.name, match) for path in files for match in re.findall(pattern, path.read_text("utf-8"))}


def test_the_core_names_no_add_on_and_no_reme():
    # The core has `transcript_sync` and `synchronous`, which are not the add-on.
    own_words = {"sync": r"(?<!_)(?<!transcript)sync(?![a-z])"}
    names = "|".join([*(own_words.get(name, name) for name in addons.ADDONS), *addons.WORDS, "reme(?![a-z]{2})"])
    assert found_in(f"(?i)(?<![a-z])(?:{names})", "backends", "addons")
    assert found_in(f"(?i)(?<![a-z])(?:{names})", "hook", "worker", "service", "memory") == set()


def test_only_hosts_compare_a_hosts_name():
    names = "|".join(host.name for host in hosts.HOSTS)
    others = [path.name for path in SOURCE.iterdir() if (path / "__init__.py").exists() and path.name != "hosts"]
    assert found_in(rf'(?:[=!]= |\bin [(\[{{])"(?:{names})"', *others) == set()


def test_no_modules_import_each_other():
    graph = grimp.build_graph("setup_cli", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    graphlib.TopologicalSorter(imports).prepare()


@pytest.mark.parametrize("name", addons.ADDONS)
def test_the_registry_lists_what_an_add_on_has(name):
    module = importlib.import_module(f"setup_cli.addons.{name}.addon")
    assert {member for member in MEMBERS if hasattr(module, member)} == set(addons.ADDONS[name])


def test_every_data_file_is_in_the_table():
    """Or a purge would leave it behind."""
    used = {name for _, name in found_in(r'in_data\("([^"]+)"', "")}
    assert "queue" in used
    assert used <= DATA_FILES.keys()


def test_every_module_can_be_imported():
    """The type checker accepts a name that exists only under `TYPE_CHECKING`."""
    names = [module.name for module in pkgutil.walk_packages(setup_cli.__path__, "setup_cli.")]
    assert "setup_cli.backends.reme.sender" in names
    for name in names:
        importlib.import_module(name)
