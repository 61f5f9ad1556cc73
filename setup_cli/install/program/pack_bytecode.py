"""Writes the file that `packed_bytecode` imports from. The installers run it in each new environment."""

import importlib
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

from setup_cli import packed_bytecode

# What these import of the standard library is packed too.
_STARTED_OFTEN = (
    *("hook.answer", "hook.responder", "hook.queueing", "state.situation", "hook.news", "hook.sections.matches"),
    *("base.processes", "service.run_worker", "worker.code_files.stale_files"),
)
# The index is read at every start, so it leaves out what neither a hook nor the worker imports.
_LEFT_OUT = ("cli", "doctor", "install", "server", "web")


def write() -> None:
    index: dict[str, int] = {}
    code = bytearray()
    for name, source in (_standard_modules() | _our_modules()).items():
        index[name] = len(code)
        relative = os.path.relpath(source, packed_bytecode.root_of(name))
        code += marshal.dumps((relative, _compiled(name, source)))
    head = marshal.dumps((packed_bytecode.made_for(), len(code), index))
    pack = Path(packed_bytecode.PATH)
    pack.parent.mkdir(exist_ok=True)
    # Running processes have the old one mapped, so it is never written over.
    unfinished = pack.with_suffix(f".{os.getpid()}")
    with unfinished.open("wb") as file:
        file.write(len(head).to_bytes(packed_bytecode.LENGTH_BYTES) + head + code)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(pack)


def _compiled(name: str, source: Path) -> CodeType:
    """The standard library's long docstrings are left out, as `python -OO` does."""
    level = 0 if name.startswith("setup_cli") else 2
    return compile(source.read_bytes(), source, "exec", dont_inherit=True, optimize=level)


def _our_modules() -> dict[str, Path]:
    root = Path(packed_bytecode.root_of("setup_cli"))
    sources = {source.relative_to(root).with_suffix("").parts: source for source in root.glob("setup_cli/**/*.py")}
    return {
        ".".join(parts).removesuffix(".__init__"): source
        for parts, source in sorted(sources.items())
        if parts[1] not in _LEFT_OUT
    }


def _standard_modules() -> dict[str, Path]:
    for name in _STARTED_OFTEN:
        importlib.import_module(f"setup_cli.{name}")
    specs = (getattr(module, "__spec__", None) for module in list(sys.modules.values()))
    return {
        spec.name: Path(spec.loader.path)
        for spec in specs
        if spec and isinstance(spec.loader, SourceFileLoader)
        if spec.name.partition(".")[0] in sys.stdlib_module_names
    }


if __name__ == "__main__":
    write()
