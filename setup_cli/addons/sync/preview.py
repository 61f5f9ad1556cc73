"""What would leave this machine."""

from collections import Counter

from setup_cli.addons.sync.project_names import ProjectNames
from setup_cli.memory.model import FILE_SESSION, GENERAL
from setup_cli.memory.reading import Reader


def memories_by_project(store: Reader, names: ProjectNames) -> Counter[str]:
    """A general rule that was said in a project which is kept out counts as that project's."""
    sql = "SELECT project, said_in, count(*) FROM episodes WHERE version_of = '' AND session NOT LIKE ? GROUP BY 1, 2"
    counts: Counter[str] = Counter()
    for project, said_in, count in store.database.execute(sql, [f"{FILE_SESSION}%"]):
        counts[said_in if project == GENERAL and said_in in names.kept_out else project] += count
    return counts
