"""The sign-in step of joining, as the user sees it."""

from setup_cli.auth import account, browser, discovery, grants, lifecycle, session
from setup_cli.auth.sign_ins import SignIn
from setup_cli.base import contexts
from setup_cli.base.errors import MemstoreError
from setup_cli.base.paths import Folders
from setup_cli.cli.terminal import can_ask, say, short_path, succeed, warn
from setup_cli.net import addresses
from setup_cli.net.errors import KeyringUnavailable, SignInNeeded
from setup_cli.net.transport import Transport


def ensure(folders: Folders, server: str, token: str | None, *, device: bool) -> account.Account:
    """Sign in, unless an earlier sign-in still holds."""
    try:
        who = None if token else _still_signed_in(folders, server)
        if who:
            succeed(f"Already signed in to {addresses.shown(server)} as {who.email}.")
            return who
        with Transport() as transport:
            fresh = session.fixed_sign_in(server, token) if token else _approve(transport, server, device=device)
            who = lifecycle.identify(transport, fresh)
    except KeyboardInterrupt:
        say()
        raise MemstoreError("The sign-in was cancelled, so nothing was changed.") from None
    stored = lifecycle.begin(folders, fresh, who, may_prompt=can_ask())
    succeed(f"Signed in to {addresses.shown(server)} as {who.email}.")
    if not stored.is_in_keyring:
        why = "The keyring is locked, so for now" if stored.keyring_entry else "No keyring was found, so"
        say(f"  {'The' if stored.is_fixed else why + ' the'} token is in a file that only you can read:")
        say((f"  {short_path(contexts.sign_in_path(folders, server))}", "dim"))
    return who


def _still_signed_in(folders: Folders, server: str) -> account.Account | None:
    try:
        with session.Session(folders, server, started_by_host=False) as signed_in:
            return account.read(signed_in.request("GET", account.ME), server)
    except SignInNeeded:
        return None
    except KeyringUnavailable:
        warn("Your sign-in is in a keyring that cannot be opened, so this makes a new one.")
        return None


def _approve(transport: Transport, server: str, *, device: bool) -> SignIn:
    authority = discovery.discover(transport, server)
    if device or (authority.device_endpoint and not browser.is_available()):
        return grants.on_another_device(transport, authority, _present_code)
    return grants.in_browser(transport, authority, _present_page)


def _present_page(url: str) -> None:
    say("Sign in with your browser. If it does not open, go to:\n")
    say((url, "cyan"))
    say(("\nWaiting for you… (Ctrl-C cancels; --device signs in from another machine)", "dim"))
    if browser.is_available():
        browser.open_page(url)


def _present_code(url: str, code: str) -> None:
    say("To sign in, open this page on any device:\n")
    say("  ", (url, "cyan"))
    say("\nYour code is ", (code, "bold"), ".")
    say(("Waiting for you… (Ctrl-C cancels)", "dim"))
