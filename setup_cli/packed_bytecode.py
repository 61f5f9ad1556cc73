"""Imports from one file of bytecode, if the installer has packed one.

A hook imports a hundred small modules, and finding and opening them takes Python as long as running them. As with an
unchecked .pyc file, a module's source is not looked at: after editing an installed one, delete the pack.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from types import CodeType
else:
    # The same classes, without the millisecond that importing `importlib` takes.
    ModuleSpec, SourceFileLoader = type(__spec__), type(__spec__.loader)

PATH = os.path.join(os.path.dirname(__file__), "__pycache__", f"packed.{sys.implementation.cache_tag}.bin")
# The file starts with the length of its index, in so many bytes. The index says where each module starts after it.
# There it has the path of its source from its root, and its code.
LENGTH_BYTES = 4
_OUR_ROOT = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STANDARD_ROOT = os.path.dirname(os.__file__) + os.sep


def use() -> None:
    """Import from the pack from now on. Without a sound one, imports go on as usual."""
    try:
        with open(PATH, "rb", buffering=0) as file:
            import mmap

            pack = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        start = LENGTH_BYTES + int.from_bytes(pack[:LENGTH_BYTES])
        purpose, size, index = marshal.loads(pack[LENGTH_BYTES:start])
        if purpose == made_for() and size == len(pack) - start:
            sys.meta_path.insert(0, _Finder(index, pack[start:]))
    except (OSError, ImportError, ValueError, EOFError, TypeError):
        pass


def root_of(module: str) -> str:
    return _OUR_ROOT if module.startswith("setup_cli") else _STANDARD_ROOT


def made_for() -> tuple[str, int, int]:
    """What changes when Python is upgraded, or this package is installed again."""
    found = os.stat(os.path.join(os.path.dirname(__file__), "__init__.py"))
    return sys.version, found.st_size, int(found.st_mtime)


class _Finder:
    def __init__(self, index: dict[str, int], code: memoryview) -> None:
        self._index = index
        self._code = code

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        try:
            relative, code = marshal.loads(self._code[self._index[name] :])
        except (KeyError, ValueError, EOFError, TypeError):
            return None
        source = root_of(name) + relative
        loader = _Loader(name, source)
        loader.code = code
        spec = ModuleSpec(name, loader, origin=source)
        spec.has_location, spec.cached = True, PATH
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec


class _Loader(SourceFileLoader):
    code: "CodeType"

    def get_code(self, fullname: str) -> "CodeType":
        return self.code
