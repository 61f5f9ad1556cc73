"""`memstore config set semantic`."""

import os

from setup_cli.base import paths, settings
from setup_cli.base.settings import config_file, options
from setup_cli.base.text import counted
from setup_cli.cli.terminal import progress_bar, say, short_path, warn
from setup_cli.service import meaning


def set_model(value: str) -> None:
    """The setting changes only once the model is known to work."""
    if value.startswith("."):
        value = os.path.abspath(value)
    name = str(options.option_named("semantic").parse(value, "The value for semantic"))
    folders = paths.locate()
    paths.prepare(folders)
    if is_on := name != options.Embedder.OFF:
        meaning.make_ready(folders, name, say)
    config_file.write(folders.config_file, "semantic", name)
    say(f"semantic is {name} in {short_path(folders.config_file)}.")
    warn(*settings.load_for_host(folders).problems)
    if not is_on:
        meaning.settle(folders)
        say("Searches go by keywords only. No vector and no downloaded model is kept.")
        return
    with progress_bar("Making vectors", meaning.check(folders, name)) as advance:
        made = meaning.settle(folders, advance)
    say(f"Made {counted(made, 'vector')}. Where keywords find little, a search now goes by meaning too.")
