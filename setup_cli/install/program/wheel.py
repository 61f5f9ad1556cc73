"""Packs the running code as a wheel. The same code gives the same bytes, however and wherever it was installed."""

import base64
import csv
import hashlib
import io
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from setup_cli import __version__
from setup_cli.install.program import source_files

_STEM = f"memstore_cli-{__version__}"
_INFO = f"{_STEM}.dist-info"
# What Python, editors and developers leave among the code.
_LEFT_OUT = ("__pycache__/*", "*.py[co]", ".env*", ".DS_Store", ".*.sw?", "*~", "*.orig", "*.rej")


@dataclass(frozen=True)
class Wheel:
    name: str
    content: bytes
    sha256: str


def pack() -> Wheel:
    settings = tomllib.loads(source_files.read("pyproject.toml"))
    files = dict(_code(settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]))
    files |= {f"{_INFO}/{name}": text.encode() for name, text in _descriptions(settings["project"]).items()}
    files[f"{_INFO}/RECORD"] = _record(files)
    packed = io.BytesIO()
    # Not compressed, since builds of zlib differ in their output.
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content)
    return Wheel(f"{_STEM}-py3-none-any.whl", packed.getvalue(), hashlib.sha256(packed.getvalue()).hexdigest())


def _code(packages: list[str]) -> list[tuple[str, bytes]]:
    return sorted(
        (path.relative_to(source_files.ROOT).as_posix(), path.read_bytes())
        for package in packages
        for path in (source_files.ROOT / package).rglob("*")
        if not any(map(path.match, _LEFT_OUT)) and path.is_file()
    )


def _descriptions(project: dict[str, Any]) -> dict[str, str]:
    scripts = "".join(f"{name} = {target}\n" for name, target in project["scripts"].items())
    return {
        **{place: source_files.read(name) for name, place in source_files.PLACES.items()},
        "METADATA": "".join(f"{line}\n" for line in _metadata(project)),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: memstore\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": f"[console_scripts]\n{scripts}",
    }


def _metadata(project: dict[str, Any]) -> Iterator[str]:
    """Build METADATA from pyproject.toml: the installed one varies by build tool, and goes stale in a checkout."""
    yield "Metadata-Version: 2.4"
    yield f"Name: {project['name']}"
    yield f"Version: {__version__}"
    yield f"Summary: {project['description']}"
    yield f"License-Expression: {project['license']}"
    yield "License-File: LICENSE"
    yield f"Requires-Python: {project['requires-python']}"
    yield from (f"Requires-Dist: {requirement}" for requirement in project["dependencies"])
    # The dev extra is of no use without the tests.
    for extra in sorted(project["optional-dependencies"].keys() - {"dev"}):
        yield f"Provides-Extra: {extra}"
        for requirement in project["optional-dependencies"][extra]:
            package, _, marker = requirement.partition(";")
            yield f"Requires-Dist: {package}; {f'({marker.strip()}) and ' if marker else ''}extra == '{extra}'"


def _record(files: dict[str, bytes]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([f"{_INFO}/RECORD", "", ""])
    return text.getvalue().encode()
