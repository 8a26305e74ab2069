-- The registry and its people. Booleans are 0 and 1.

-- One row. Every change to rules, tables, tags or defaults counts up, from the revision that it was based on.
CREATE TABLE registry (revision BIGINT NOT NULL);
INSERT INTO registry (revision) VALUES (0);

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE users (
    id {serial},
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    -- An argon2 hash. NULL for the service, which can't sign in.
    password TEXT,
    disabled BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    revision BIGINT NOT NULL
);
INSERT INTO users (name, role, disabled, created_at, revision) VALUES ('service', 'viewer', 0, 0, 1);

-- Sessions, API tokens and set-up links. Only a secret's SHA-256 is kept.
CREATE TABLE credentials (
    id {serial},
    digest TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    user_id BIGINT REFERENCES users,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX credentials_by_user ON credentials (user_id);

CREATE TABLE grants (
    id {serial},
    user_id BIGINT NOT NULL REFERENCES users,
    pattern TEXT NOT NULL,
    granted_by TEXT NOT NULL,
    granted_at BIGINT NOT NULL,
    UNIQUE (user_id, pattern)
);

-- When each rule and table last changed, so that a server reads only what is new to it.
CREATE TABLE registry_changes (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (kind, name)
);

CREATE TABLE registry_tables (
    name TEXT PRIMARY KEY,
    connection TEXT NOT NULL,
    schedule TEXT NOT NULL,
    -- Its checks, worked out from the approved versions whenever those change.
    in_force TEXT NOT NULL,
    -- The registry's revision at the last edit of the connection or the schedule.
    revision BIGINT NOT NULL,
    -- A removed table keeps its masks, as its runs and evidence are shown again if the name is registered again.
    removed BIGINT NOT NULL
);

-- The versions of a rule (kind 'rule') or of a table's checks (kind 'table'). An approved definition never changes.
CREATE TABLE versions (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    status TEXT NOT NULL,
    definition TEXT NOT NULL,
    -- JSON: a rule's level and the tables that it reads; and who wrote, submitted and reviewed it.
    traits TEXT NOT NULL,
    info TEXT NOT NULL,
    PRIMARY KEY (kind, name, version)
);

CREATE TABLE thresholds (
    id {serial},
    table_name TEXT NOT NULL,
    check_name TEXT NOT NULL,
    bar TEXT NOT NULL,
    set_by TEXT NOT NULL,
    effective_from BIGINT NOT NULL,
    effective_to BIGINT
);
CREATE INDEX thresholds_by_table ON thresholds (table_name, effective_to);

CREATE TABLE audit (
    id {serial},
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    details TEXT NOT NULL
);
{append_only audit}
