"""memstore: one shared memory for every coding agent on a machine."""

from setup_cli import packed_bytecode

__version__ = "0.2.0"

packed_bytecode.use()
