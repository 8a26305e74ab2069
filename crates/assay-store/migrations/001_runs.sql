-- Times are microseconds since 1970, in UTC. {serial} is the database's own counting primary key.

CREATE TABLE runs (
    number {serial},
    id TEXT NOT NULL UNIQUE,
    started_at BIGINT NOT NULL,
    command TEXT NOT NULL,
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    assay_version TEXT NOT NULL,
    gate TEXT NOT NULL,
    -- NULL while the run commits its destinations, and for good if it dies there.
    exit_code BIGINT,
    violations BIGINT NOT NULL,
    open_violations BIGINT NOT NULL,
    -- The evidence file's name. NULL when there were no violations, or once it is pruned.
    evidence TEXT
);
CREATE INDEX runs_by_time ON runs (started_at, number);

CREATE TABLE reports (
    run BIGINT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    report TEXT NOT NULL,
    -- The part of the report that quotes rows. It is evidence, and is pruned with it.
    examples TEXT
);

CREATE TABLE run_tables (
    run BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    place BIGINT NOT NULL,
    name TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    gate TEXT NOT NULL,
    score DOUBLE PRECISION,
    -- NULL if the source could not be read.
    staged BIGINT,
    filtered BIGINT,
    accepted BIGINT,
    rejected BIGINT,
    definition TEXT NOT NULL,
    PRIMARY KEY (run, place)
);
CREATE INDEX run_tables_by_name ON run_tables (name, started_at, run);

-- Never changed: an edited rule has another digest.
CREATE TABLE definitions (
    digest TEXT PRIMARY KEY,
    definition TEXT NOT NULL
);

CREATE TABLE run_checks (
    run BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    table_place BIGINT NOT NULL,
    place BIGINT NOT NULL,
    name TEXT NOT NULL,
    rule TEXT NOT NULL,
    rule_version TEXT NOT NULL,
    definition TEXT NOT NULL,
    status TEXT NOT NULL,
    evaluated BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    unknown_rows BIGINT NOT NULL,
    score DOUBLE PRECISION,
    violations BIGINT NOT NULL,
    PRIMARY KEY (run, table_place, place)
);

CREATE TABLE run_sources (
    run BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    table_place BIGINT NOT NULL,
    place BIGINT NOT NULL,
    path TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    modified BIGINT,
    row_count BIGINT NOT NULL,
    digest TEXT,
    -- A JSON object: the count of violations in this file, by check.
    violations TEXT NOT NULL,
    PRIMARY KEY (run, table_place, place)
);
CREATE INDEX run_sources_by_digest ON run_sources (digest);

CREATE TABLE run_metrics (
    run BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- A digest of the table's and the metric's names, which may be too long to index.
    series TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    value DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (run, series)
);
CREATE INDEX run_metrics_by_series ON run_metrics (series, started_at, run);

-- One row for each decision, however many violations it covers. The newest that covers a violation is in force.
CREATE TABLE decisions (
    number {serial},
    run BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    disposition TEXT NOT NULL,
    actor TEXT NOT NULL,
    decided_at BIGINT NOT NULL,
    reason TEXT NOT NULL,
    -- Places in the evidence file, from 1, as a portable 64-bit Roaring bitmap.
    records BYTEA NOT NULL
);
CREATE INDEX decisions_by_run ON decisions (run, number);
