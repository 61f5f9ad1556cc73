"""Imports from one file of bytecode, if the installer has packed one.

A hook imports a hundred small modules, and finding and opening them takes Python as long as running them. As with a
.pyc file, a module is taken from the pack only while its source has the size and date that it was packed with.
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

# A module's source from its root, that file's size and date, and the start and end of its code after the index.
Entry = tuple[str, int, int, int, int]

PATH = os.path.join(os.path.dirname(__file__), "__pycache__", f"packed.{sys.implementation.cache_tag}.bin")
# The file starts with the length of its index, in so many bytes.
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
        python, size, index = marshal.loads(pack[LENGTH_BYTES:start])
        if python == sys.version and size == len(pack) - start:
            sys.meta_path.insert(0, _Finder(index, pack[start:]))
    except (OSError, ImportError, ValueError, EOFError, TypeError):
        pass


def root_of(module: str) -> str:
    return _OUR_ROOT if module.startswith("setup_cli") else _STANDARD_ROOT


class _Finder:
    def __init__(self, index: dict[str, Entry], code: memoryview) -> None:
        self._index = index
        self._code = code

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._index:
            return None
        relative, size, written_at, start, end = self._index[name]
        source = root_of(name) + relative
        try:
            found = os.stat(source)
        except OSError:
            return None
        if (found.st_size, int(found.st_mtime)) != (size, written_at):
            return None
        loader = _Loader(name, source)
        loader.code = self._code[start:end]
        spec = ModuleSpec(name, loader, origin=source)
        spec.has_location, spec.cached = True, PATH
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec


class _Loader(SourceFileLoader):
    code: memoryview

    def get_code(self, fullname: str) -> "CodeType":
        code: CodeType = marshal.loads(self.code)
        return code
