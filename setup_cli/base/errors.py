"""Failures that the user can act on."""


class MemstoreError(Exception):
    """Its message names the cause and the next step, and is shown without a traceback."""

    exit_code = 1


class UsageError(MemstoreError):
    """The command line itself is wrong."""

    exit_code = 2


class CannotWrite(MemstoreError):
    """The disk, its permissions or a sandbox refused a write."""
