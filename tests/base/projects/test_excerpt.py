"""Reading a few of the recorded checkouts gives the project that reading them all does."""

import json
import random
from pathlib import Path

import pytest

from setup_cli.base import projects
from setup_cli.base.paths import Folders
from setup_cli.base.projects.checkouts import Checkouts

NAMES = ["plain", 'with "quotes"', 'a": {"path": "b', "größe", "back\\slash", "plain too"]


@pytest.fixture
def folders(tmp_path):
    return Folders(str(tmp_path / "data"), str(tmp_path / "data"))


def record(folders, tmp_path, count):
    places = [tmp_path.resolve() / "work" / str(number) for number in range(count)]
    for place in places:
        place.mkdir(parents=True)
        projects.at(folders, str(place))
    return list(map(str, places))


@pytest.mark.parametrize("seed", range(10))
def test_after_any_renames_and_merges(folders, tmp_path, seed):
    chance, places, whole = random.Random(seed), record(folders, tmp_path, 12), Checkouts(folders)
    for key in chance.choices(list(whole.all), k=14):
        whole.rename(key, chance.choice(NAMES))
        whole.all[key]["earlier"][0]["is_moved"] = chance.random() < 0.9
    whole.save()

    for place in places:
        few = Checkouts(folders, about=[place])
        [name] = (each["name"] for each in whole.all.values() if each["path"] == place)
        assert not few.is_whole
        assert vars(projects.of(few, name)) == vars(projects.of(whole, name))
    assert Checkouts(folders, about=[]).unmoved() == whole.unmoved()


def test_others_are_not_read_and_none_is_lost_by_a_new_one(folders, tmp_path):
    first, *_ = record(folders, tmp_path, 3)
    assert [each["path"] for each in Checkouts(folders, about=[first]).all.values()] == [first]

    projects.at(folders, str(tmp_path))

    assert len(Checkouts(folders).all) == 4


@pytest.mark.parametrize(
    "change",
    [
        lambda text: json.dumps(json.loads(text), indent=2),
        lambda text: text.replace('"is_moved": false', '"is_moved":false'),
        lambda text: text.replace('/2", "marks"', '/2, "marks"'),
        lambda text: text[:-9],
    ],
    ids=["laid out anew", "a space less", "another's record damaged", "cut short"],
)
def test_a_file_that_something_else_has_changed_is_read_whole(folders, tmp_path, change):
    first, *_ = record(folders, tmp_path, 3)
    whole, file = Checkouts(folders), Path(folders.in_data("checkouts.json"))
    whole.rename(next(iter(whole.all)), "renamed")
    whole.save()
    assert not Checkouts(folders, about=[first]).is_whole

    file.write_text(change(file.read_text()))

    assert Checkouts(folders, about=[first]).all == Checkouts(folders).all
    assert Checkouts(folders, about=[]).unmoved() == Checkouts(folders).unmoved()
