"""`memstore config set semantic`, and what doctor, flush and uninstall make of it."""

import shutil
import sys

import pytest

from setup_cli.base.errors import MemstoreError
from setup_cli.base.settings import options
from setup_cli.doctor import memory_checks
from setup_cli.memory import episodes, stores
from setup_cli.memory.model import GENERAL
from setup_cli.service import meaning
from tests.memory.semantic.support import CAR, DOCTOR, files_with, found, hub, vectors_in


@pytest.fixture
def served(model):
    with hub(model.parents[1]) as served:
        yield served


def setting(user):
    return user.json("config", "get", "semantic")


@pytest.mark.parametrize(
    ("given", "value"), [(True, options.Embedder.USUAL), ("OFF", "off"), ("", "off"), ("Own/e-1.5", "Own/e-1.5")]
)
def test_values(given, value):
    assert options.OPTIONS["semantic"].parse(given, "semantic") == value


@pytest.mark.parametrize("given", ["model", "../model", "a/b/c", "a/..", "https://example.com/m", "a/b\n?c", 7])
def test_bad_values(given):
    with pytest.raises(MemstoreError, match="on, off, a model's OWNER/NAME"):
        options.OPTIONS["semantic"].parse(given, "semantic")


def test_the_environment_cannot_turn_it_on(user, model):
    user.run("remember", CAR)
    assert found(user, "automobile", env={"MEMSTORE_SEMANTIC": str(model)}) == []


def test_without_the_extra_it_says_how_to_get_it(folders, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(MemstoreError, match="upgrade --extra semantic"):
        meaning.make_ready(folders, "toy/words", pytest.fail)
    [finding] = memory_checks.semantic(folders)
    assert finding.status == "warn" and "upgrade --extra semantic" in finding.fix


@pytest.mark.slow
def test_on_from_the_hub_and_off_again(user, served):
    env, requests = served
    user.run("remember", CAR)
    before = {path for path in user.home.rglob("*") if user.data not in path.parents}
    assert "Made 1 vector" in user.run("config", "set", "semantic", "toy/words", env=env | {"HF_TOKEN": "hf_x"}).stderr
    assert all("/resolve/" in path and "authorization" not in headers for path, headers in requests)
    requests.clear()
    assert found(user, "automobile", env=env) == [CAR]
    user.run("remember", DOCTOR)
    user.run("flush", env=env)
    user.run("config", "set", "semantic", "toy/words", env=env)
    assert not requests
    made = vectors_in(user.data / "memory.db")
    assert made.keys() == {CAR, DOCTOR}
    # The libraries leave no cache, log or id of their own.
    added = {path for path in user.home.rglob("*") if user.data not in path.parents} - before
    assert {path.name for path in added if path.is_file()} == {"config.toml"}

    user.run("config", "set", "semantic", "off")
    assert not files_with(user.data, made[CAR]) and not (user.data / "semantic").exists()
    assert found(user, "automobile") == []


@pytest.mark.slow
@pytest.mark.parametrize("is_own_folder", [False, True])
def test_a_purge_removes_the_download_and_leaves_the_users_model(user, model, served, is_own_folder):
    if is_own_folder:
        (user.home / "mine").mkdir()
        user.env["MEMSTORE_HOME"] = str(user.home / "mine")
    user.run("config", "set", "semantic", "../hub/toy/words")
    assert setting(user) == str(model)
    user.run("config", "set", "semantic", "toy/words", env=served[0])
    assert list(user.home.rglob("*.onnx"))
    user.run("uninstall", "--purge", "--yes")
    assert not list(user.home.rglob("semantic*")) and (model / "tokenizer.json").exists()


@pytest.mark.slow_cases
@pytest.mark.parametrize(
    ("name", "env", "message"),
    [
        ("./nowhere", {}, "There is no model in"),
        ("toy/absent", {}, "no public model toy/absent"),
        ("toy/no-graph", {}, "is not an ONNX model"),
        ("toy/broken", {}, "does not work"),
        ("toy/words", {"HF_HUB_OFFLINE": "1"}, "could not be downloaded"),
        ("toy/words", {"CLAUDECODE": "1"}, "agent's shell"),
    ],
)
def test_a_model_that_cannot_be_had_changes_nothing(user, model, served, name, env, message):
    shutil.rmtree(shutil.copytree(model, model.with_name("no-graph")) / "onnx")
    (shutil.copytree(model, model.with_name("broken")) / "tokenizer.json").write_text("{")
    assert message in " ".join(
        user.run("config", "set", "semantic", name, env=served[0] | env, expect=1).stderr.split()
    )
    assert setting(user) == "off" and not list(user.home.rglob("tokenizer.json"))


@pytest.mark.slow
def test_a_model_that_was_never_downloaded_is_not_fetched_by_a_search_or_a_flush(user, folders, served):
    env, requests = served
    user.run("remember", CAR)
    with open(folders.config_file, "w") as file:
        file.write('semantic = "toy/words"\n')
    done = user.run("search", "parked automobile location", env=env)
    assert CAR in done.stdout and done.stderr.count("is not on this machine") == 1
    assert "is not on this machine" in user.run("flush", env=env).stderr
    assert not requests


def test_doctor_counts_what_waits_and_reports_a_model_that_does_not_load(folders, model):
    with stores.local(folders) as local:
        local.put([episodes.statement(f"Note {number}", GENERAL, source="terminal") for number in range(501)])
    [finding] = memory_checks.semantic(folders)
    assert finding.status == "warn" and "501 memories wait" in finding.message
    assert finding.repair() == ["Made 501 vectors."]
    [finding] = memory_checks.semantic(folders)
    assert finding.status == "ok" and "0 memories wait" in finding.message

    (model / "onnx" / "model.onnx").write_bytes(b"not a model")
    [finding] = memory_checks.semantic(folders)
    assert finding.status == "warn" and "does not work" in finding.message and "config set semantic" in finding.fix
