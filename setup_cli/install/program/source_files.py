"""The files from the top of the repository that the running program needs."""

from importlib.metadata import distribution
from pathlib import Path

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
