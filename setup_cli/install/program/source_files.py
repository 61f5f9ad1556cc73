"""The files from the top of the repository that the running program needs."""

import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from setup_cli.base.errors import MemstoreError

DISTRIBUTION = "memstore-cli"
# The checkout, or site-packages.
ROOT = Path(__file__).resolve().parents[3]
# Each one's place in a wheel's .dist-info folder.
PLACES = {
    "install.sh": "extra_metadata/install.sh",
    "install.ps1": "extra_metadata/install.ps1",
    "pyproject.toml": "extra_metadata/pyproject.toml",
    "LICENSE": "licenses/LICENSE",
}


def read(name: str) -> str:
    if all((ROOT / each).is_file() for each in PLACES):
        return (ROOT / name).read_text(encoding="utf-8")
    text = distribution(DISTRIBUTION).read_text(PLACES[name])
    if text is None:
        raise MemstoreError(f"This copy of memstore has lost its {name}. Install it again.")
    return text


def direct_url() -> dict[str, Any]:
    """The installer's record of where this package came from."""
    return dict(json.loads(distribution(DISTRIBUTION).read_text("direct_url.json") or "{}"))
