"""The default model, which tests/rig/install-embedder has fetched."""

import pytest

from setup_cli.base.settings.options import Embedder
from tests.memory.semantic.support import found, hub
from tests.rig.programs import FOLDER

pytestmark = pytest.mark.real

MEMORIES = (
    RETRIES := "Failed card charges are retried three times before the order is cancelled",
    PICTURES := "Uploaded photos are shrunk to 800 pixels wide",
    "The dev database listens on port 5433",
    "Los despliegues pasan primero por el entorno de pruebas.",
    "错误信息要说明下一步怎么做。",
)


def test_it_finds_what_was_put_in_other_words_and_nothing_else(user):
    assert (FOLDER / "embedder" / Embedder.USUAL).is_dir(), "Run tests/rig/install."
    for text in MEMORIES:
        user.run("remember", text)
    reworded = {"what happens when a payment is declined": [RETRIES], "image resizing": [PICTURES]}
    assert not any(found(user, query) for query in reworded)

    with hub(FOLDER / "embedder") as (env, _):
        user.run("config", "set", "semantic", "on", env=env)
    assert {query: found(user, query) for query in reworded} == reworded
    # To this model, any two texts in Spanish or in Chinese look alike.
    for query in ("capital of Mongolia", "escribe poemas otoñales", "蒙古首都", "asdfgh qwer"):
        assert user.run("search", query).stderr.startswith("Nothing matches"), query
    assert not list(user.home.rglob("*Microsoft*")) and not (user.home / ".cache").exists()
