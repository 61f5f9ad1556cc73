import pytest

from setup_cli.base import paths
from setup_cli.base.settings import config_file
from tests.memory.semantic.support import make_model


@pytest.fixture
def model(tmp_path):
    return make_model(tmp_path / "hub" / "toy" / "words")


@pytest.fixture
def folders(model):
    """With the toy model set, as by editing config.toml."""
    folders = paths.locate()
    paths.prepare(folders)
    config_file.write(folders.config_file, "semantic", str(model))
    return folders
