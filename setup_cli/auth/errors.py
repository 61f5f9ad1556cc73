"""The two ways in which a team's server can be out of reach. Hooks may import this."""

from setup_cli.errors import MemstoreError


class SignInNeeded(MemstoreError):
    """Nothing will work until the user signs in."""


class Unreachable(MemstoreError):
    """The sign-in still stands, and a later try may work."""


class KeyringUnavailable(Unreachable):
    """The keyring is locked, hung or out of reach."""
