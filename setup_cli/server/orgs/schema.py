"""Numbered migrations, in SQL that SQLite and PostgreSQL both run. Times are as `clock` writes them."""

STEPS: list[list[str]] = [
    [
        "CREATE TABLE orgs (name TEXT PRIMARY KEY, created_at TEXT NOT NULL)",
        """CREATE TABLE members (
            org TEXT NOT NULL REFERENCES orgs, person_id TEXT NOT NULL REFERENCES people, role TEXT NOT NULL,
            joined_at TEXT NOT NULL, PRIMARY KEY (person_id, org))""",
        "CREATE INDEX members_by_org ON members (org)",
        """CREATE TABLE invitations (
            hash TEXT PRIMARY KEY, org TEXT NOT NULL REFERENCES orgs, email TEXT NOT NULL, role TEXT NOT NULL,
            proves_address INTEGER NOT NULL, invited_by TEXT NOT NULL, expires_at TEXT NOT NULL)""",
        """CREATE TABLE join_requests (
            id TEXT PRIMARY KEY, org TEXT NOT NULL REFERENCES orgs, person_id TEXT NOT NULL REFERENCES people,
            denied INTEGER NOT NULL, emailed INTEGER NOT NULL, created_at TEXT NOT NULL, UNIQUE (person_id, org))""",
        """CREATE TABLE service_keys (
            id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, org TEXT NOT NULL REFERENCES orgs, name TEXT NOT NULL,
            access TEXT NOT NULL, created_by TEXT NOT NULL, created_at TEXT NOT NULL, UNIQUE (org, name))""",
    ],
    [
        # Its times are seconds since 1970.
        """CREATE TABLE unsent_mail (
            id TEXT PRIMARY KEY, org TEXT NOT NULL, request_id TEXT, recipient TEXT NOT NULL, subject TEXT NOT NULL,
            text TEXT NOT NULL, queued_at BIGINT NOT NULL, due_at BIGINT NOT NULL, held_until BIGINT NOT NULL)""",
    ],
    [
        """CREATE TABLE former_members (
            org TEXT NOT NULL REFERENCES orgs, person_id TEXT NOT NULL REFERENCES people,
            PRIMARY KEY (person_id, org))""",
        """INSERT INTO former_members (org, person_id)
            SELECT org, author FROM (SELECT org, author FROM episodes UNION SELECT org, author FROM sessions) AS wrote
            WHERE org IN (SELECT name FROM orgs) AND author IN (SELECT id FROM people)
            EXCEPT SELECT org, person_id FROM members""",
    ],
]
