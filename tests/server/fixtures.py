"""Databases and servers, for tests in any folder. Imports wait until a fixture is used, since they are slow."""

from contextlib import ExitStack, closing

import pytest

BOTH_DATABASES = ["sqlite", pytest.param("postgresql", marks=pytest.mark.real)]


@pytest.fixture(scope="session")
def postgres_cluster():
    from tests.postgres import running_cluster

    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def postgres_url(postgres_cluster):
    with postgres_cluster.database() as url:
        yield url


@pytest.fixture(params=BOTH_DATABASES)
def database_location(request, tmp_path):
    """What --database takes. A test that uses it runs once on each kind."""
    return str(tmp_path / "server.db") if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture(params=BOTH_DATABASES)
def engine_database(request):
    """An empty `Database`. A test that uses it runs once on each kind."""
    if request.param == "sqlite":
        from setup_cli.memory import sqlite

        with closing(sqlite.open_empty()) as database:
            yield database
    else:
        from setup_cli.memory.postgres import PostgresPool

        with closing(PostgresPool(request.getfixturevalue("postgres_url"), 1)) as pool, pool.borrow() as database:
            yield database


@pytest.fixture
def server(database_location):
    """The app in this process, once on each kind of database."""
    from tests.server.harness import in_process

    with in_process(database_location) as server:
        yield server


@pytest.fixture
def start_server(tmp_path):
    """`start_server(live=False, database=SQLITE_FILE, **ServerConfig fields)`; it is stopped after the test."""
    from tests.server.harness import in_process, listening

    with ExitStack() as stack:

        def start(*, live=False, database=tmp_path / "server.db", **settings):
            return stack.enter_context((listening if live else in_process)(database, **settings))

        yield start


@pytest.fixture
def live_server(start_server):
    """The app on SQLite, listening at `.url`."""
    return start_server(live=True)


@pytest.fixture
def mailbox():
    """Use it as `start_server(**mailbox.settings)`."""
    from tests.server.mailbox import receiving

    with receiving() as mailbox:
        yield mailbox


@pytest.fixture
def authority(tmp_path, monkeypatch):
    """A certificate authority that this process trusts."""
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority
