"""Says how to add the `server` extra, where a command turns out to need it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from setup_cli.base import shell
from setup_cli.base.errors import MemstoreError


@contextmanager
def needed() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("setup_cli"):
            raise
        raise MemstoreError(f"This needs memstore's server extra. Add it with:\n\n  {_install_command()}") from error


def _install_command() -> str:
    from importlib.metadata import requires
    from importlib.util import find_spec

    from setup_cli.install.program import origin

    if origin.find():
        return "memstore upgrade --extra server"
    # The extra's packages by name, since no index has memstore itself.
    requirements = (line.partition(";") for line in requires("memstore-cli") or ())
    packages = [package.strip() for package, _, marker in requirements if "extra == 'server'" in marker]
    if find_spec("pip"):
        return shell.line(sys.executable, "-m", "pip", "install", *packages)
    return shell.line("uv", "pip", "install", "--python", sys.executable, *packages)
