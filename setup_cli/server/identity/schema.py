"""Numbered migrations, in SQL that SQLite and PostgreSQL both run. Times are seconds since 1970."""

STEPS: list[list[str]] = [
    [
        """CREATE TABLE people (
            id TEXT PRIMARY KEY, email TEXT NOT NULL, verified INTEGER NOT NULL, password_hash TEXT,
            created_at BIGINT NOT NULL)""",
        "CREATE INDEX people_by_email ON people (email)",
        "CREATE UNIQUE INDEX people_own_their_address ON people (email) WHERE verified = 1",
        """CREATE TABLE oidc_subjects (
            issuer TEXT NOT NULL, subject TEXT NOT NULL, person_id TEXT NOT NULL,
            PRIMARY KEY (issuer, subject), UNIQUE (issuer, person_id))""",
        """CREATE TABLE oidc_attempts (
            hash TEXT PRIMARY KEY, next_path TEXT NOT NULL, expires_at BIGINT NOT NULL)""",
        """CREATE TABLE browser_sessions (
            hash TEXT PRIMARY KEY, person_id TEXT NOT NULL, expires_at BIGINT NOT NULL)""",
        """CREATE TABLE password_links (
            hash TEXT PRIMARY KEY, email TEXT NOT NULL, person_id TEXT, next_path TEXT NOT NULL,
            expires_at BIGINT NOT NULL)""",
        """CREATE TABLE oauth_clients (
            id TEXT PRIMARY KEY, name TEXT NOT NULL, secret_hash TEXT, redirect_uris TEXT NOT NULL,
            grant_types TEXT NOT NULL, used INTEGER NOT NULL, expires_at BIGINT NOT NULL)""",
        """CREATE TABLE oauth_grants (
            id TEXT PRIMARY KEY, person_id TEXT NOT NULL, client_id TEXT NOT NULL, resource TEXT NOT NULL,
            redirect_uri TEXT, code_challenge TEXT, generation INTEGER NOT NULL, expires_at BIGINT NOT NULL)""",
        "CREATE INDEX oauth_grants_by_person ON oauth_grants (person_id)",
        """CREATE TABLE oauth_tokens (
            hash TEXT PRIMARY KEY, kind TEXT NOT NULL, grant_id TEXT NOT NULL, generation INTEGER NOT NULL,
            spent_at BIGINT, expires_at BIGINT NOT NULL)""",
        "CREATE INDEX oauth_tokens_by_grant ON oauth_tokens (grant_id, generation)",
        "CREATE INDEX oauth_tokens_by_expiry ON oauth_tokens (expires_at)",
        """CREATE TABLE oauth_devices (
            hash TEXT PRIMARY KEY, user_code_hash TEXT NOT NULL UNIQUE, client_id TEXT NOT NULL,
            answered INTEGER NOT NULL, grant_id TEXT, polled_at BIGINT NOT NULL, expires_at BIGINT NOT NULL)""",
    ],
    [
        "ALTER TABLE oauth_grants ADD COLUMN used_generation INTEGER NOT NULL DEFAULT 0",
        "UPDATE oauth_grants SET used_generation = generation",
    ],
    [
        "CREATE TABLE merged_people (former_id TEXT PRIMARY KEY, person_id TEXT NOT NULL)",
        "CREATE INDEX merged_people_by_person ON merged_people (person_id)",
    ],
]
