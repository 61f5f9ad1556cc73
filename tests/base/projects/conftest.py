import pytest

from tests.quick_agent import QuickAgent, workers_started  # noqa: F401
from tests.support import git, make_repo

STARTER = "example.com/oss/template"


class Work:
    """Checkouts in one folder, and what a person does in them."""

    def __init__(self, user, folder):
        self.user, self.folder = user, folder

    def clone(self, name, remote=STARTER):
        checkout = make_repo(self.folder / name)
        git(checkout, "commit", "--allow-empty", "-m", f"first in {name}")
        if remote:
            git(checkout, "remote", "add", "origin", f"https://{remote}.git")
        return checkout

    def repoint(self, checkout, remote):
        git(checkout, "remote", "set-url", "origin", f"https://{remote}.git")

    def remember(self, checkout, text, *flags):
        return self.user.json("remember", text, *flags, cwd=checkout)["id"]

    def agent(self, checkout):
        return QuickAgent(self.user, "claude", checkout)

    def texts(self, checkout, *flags):
        return sorted(each["text"] for each in self.user.json("list", "-n", 99, *flags, cwd=checkout)["results"])


@pytest.fixture
def work(user, tmp_path, workers_started):  # noqa: F811
    return Work(user, tmp_path / "work")
