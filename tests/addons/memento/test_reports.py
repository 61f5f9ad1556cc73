from datetime import date

import pytest

from setup_cli.addons.memento.reports import audit, stats
from setup_cli.addons.memento.reports.decay import Decay
from tests.addons.memento.support import SAMPLES, TODAY, copy_of_project, row, surveyed, vault
from tests.support import git, make_repo


def scores(root, today=TODAY, **options):
    decay = Decay(surveyed(root), today, **{"min_age": 30, "uses_git": False, **options})
    return {found["number"]: (found["score"], found["verdict"]) for found in decay.candidates() if found["score"]}


def test_a_later_artifact_an_expiry_and_age_each_count():
    review, likely = (1, "REVIEW"), (3, "LIKELY STALE")

    assert scores(SAMPLES / "project") == {1: likely, 2: review, 4: review, 5: review, 6: review}
    assert scores(SAMPLES / "project", date(2026, 10, 1))[6] == likely
    assert scores(SAMPLES / "project", stop_words="rendering seconds # ours")[1] == review
    assert scores(SAMPLES / "project", min_age=500) == {}


def test_an_expiry_does_not_hide_age_and_the_superseded_are_not_listed():
    assert scores(SAMPLES / "date-trap") == {1: (1, "REVIEW"), 2: (1, "REVIEW")}
    listed = Decay(surveyed(SAMPLES / "lenient"), TODAY, min_age=0, uses_git=False).candidates()
    assert "superseded" not in [found["priority"] for found in listed]


def test_commits_since_the_decision_count_up_to_six(tmp_path):
    vault(make_repo(tmp_path), row(1, "[D] Poll — invalidates if provider ships webhooks", day="2026-05-01"))

    def after(day, subject):
        git(tmp_path, "commit", "--allow-empty", "--date", f"{day}T12:00:00", "-m", subject)
        return scores(tmp_path, uses_git=True).get(1, (0,))[0]

    assert after("2026-04-01", "Provider ships webhooks") == 0
    assert after("2026-05-02", "Rename the provider") == 1
    assert after("2026-05-03", "Accept provider webhooks") == 4
    assert after("2026-05-04", "Provider ships webhooks") == 6


def test_stats_of_the_sample():
    found = stats.of(surveyed(SAMPLES / "project"), date(2026, 6, 21))

    assert found["by_type"] == {"D": 2, "I": 2, "E": 1, "S": 1}
    assert found["by_priority"] == {"critical": 1, "volatile": 2, "settled": 3, "noise": 0}
    assert (found["stale"], found["sessions"], found["streak_days"]) == (4, 2, 1)
    assert found["points"] == {"artifacts": 1.5, "critical": 1, "seeds": 0.5, "next": 1.5, "stale": 0, "streak": 0.5}
    assert found["score"] == 5


@pytest.mark.parametrize(("spelled", "problems"), [("20 June 2026", 0), ("06/20/2026", 0), ("06/07/2026", 2)])
def test_stats_read_other_dates_or_name_them(tmp_path, spelled, problems):
    folder, day = copy_of_project(tmp_path), date(2026, 6, 21)
    expected = stats.of(surveyed(tmp_path), day)
    for name in ("NEXT.md", "Sessions/SESSION_LOG.md"):
        text = folder.read(name)
        folder.write(name, "\ufeff" + text.replace("2026-06-20", spelled).replace("\n", "\r\n"), was=text)

    found = stats.of(surveyed(tmp_path), day)

    assert ["ambiguous" in problem for problem in found["problems"]] == [True] * problems
    assert (found == expected) == (not problems)


def test_audit(tmp_path):
    folder = copy_of_project(tmp_path).path
    (folder / "NEXT.md").unlink()
    (folder / "_inbox").mkdir()
    for name in ("_inbox/Idea.md", "Loose.md", "Decisions/Unlinked.md"):
        (folder / name).write_text("Words.")

    found = [f"{f['check']} {f['file']} {f['message']}" for f in audit.findings(surveyed(tmp_path), date(2026, 6, 1))]

    assert [line.replace("memento/_context.md ", "") for line in found] == [
        "stale #1 Render invoices inline: critical for 92 days.",
        "missing #1 is critical, and has no file in Decisions/.",
        "stale #2 Webhooks arrive unordered: settled for 91 days.",
        "missing #5 is volatile, and has no file in Decisions/.",
        "missing #6 is volatile, and has no file in Decisions/.",
        "orphan Decisions/Unlinked.md is not archived, and no table or link leads to it.",
        "orphan No link leads to Loose.md.",
        "missing There is no NEXT.md.",
        "inbox memento/_inbox/Idea.md Waiting to be filed.",
    ]
