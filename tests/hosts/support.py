"""Setup's steps for one host, in this process."""

from setup_cli import hosts
from setup_cli.base import paths
from setup_cli.install import apply, footprint
from setup_cli.install import site as sites


def site():
    return sites.current(paths.locate())


def attempt(name):
    return apply.install(paths.locate(), name, hosts.named(name).config.wanted(site()))


def install(name):
    plan = attempt(name)
    assert not plan.refusals
    return plan


def uninstall(name):
    assert not apply.remove(paths.locate(), name, hosts.named(name).config.wanted(site())).refusals
    footprint.tidy(paths.locate())


def lay_out(home, files):
    """A name that ends in a slash is a folder."""
    for name, content in files.items():
        (home / name if name.endswith("/") else (home / name).parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            (home / name).write_text(content)
