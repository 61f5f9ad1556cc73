"""memstore: one shared memory for every coding agent on a machine."""

__version__ = "0.2.0"
