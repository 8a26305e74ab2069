-- The server's queue, schedules and alerts, and what its dashboards need of the history.

-- A run of only some checks says nothing of its tables' health.
ALTER TABLE runs ADD COLUMN is_partial BIGINT NOT NULL DEFAULT 0;
ALTER TABLE run_checks ADD COLUMN threshold DOUBLE PRECISION;
ALTER TABLE run_checks ADD COLUMN max_failed BIGINT;

CREATE INDEX run_tables_by_time ON run_tables (started_at, run, place, name, gate);

-- One row for each table that has had a run or a job. Servers follow it to see what is new, whoever recorded it.
CREATE TABLE table_news (
    number {serial},
    name TEXT NOT NULL UNIQUE,
    -- Counts the changes to the table's runs and jobs.
    revision BIGINT NOT NULL DEFAULT 1,
    -- The revision that alerts have dealt with, and as JSON, how the table stood then.
    announced_revision BIGINT NOT NULL DEFAULT 0,
    announced TEXT
);
INSERT INTO table_news (name) SELECT DISTINCT name FROM run_tables;

CREATE TABLE jobs (
    number {serial},
    table_name TEXT NOT NULL,
    publish BIGINT NOT NULL,
    -- NULL if the schedule asked for it.
    requested_by TEXT,
    state TEXT NOT NULL,
    queued_at BIGINT NOT NULL,
    started_at BIGINT,
    finished_at BIGINT,
    -- The server that runs it, and when that last said so.
    server TEXT,
    heartbeat_at BIGINT,
    cancelled_by TEXT,
    rows_done BIGINT NOT NULL DEFAULT 0,
    rows_total BIGINT NOT NULL DEFAULT 0,
    run_id TEXT,
    gate TEXT,
    error TEXT
);
CREATE UNIQUE INDEX jobs_running ON jobs (table_name) WHERE state = 'running';
CREATE UNIQUE INDEX jobs_queued ON jobs (table_name, publish) WHERE state = 'queued';
CREATE INDEX jobs_by_state ON jobs (state, table_name, number);
CREATE INDEX jobs_by_table ON jobs (table_name, number);

CREATE TABLE schedule_slots (
    table_name TEXT PRIMARY KEY,
    -- The cron expression and time zone that `due_at` was worked out from.
    timing TEXT NOT NULL,
    -- NULL if it never comes round again.
    due_at BIGINT
);
CREATE INDEX schedule_slots_by_time ON schedule_slots (due_at);

CREATE TABLE webhooks (
    number {serial},
    revision BIGINT NOT NULL DEFAULT 1,
    -- JSON. It names variables of the environment, and holds no secret.
    settings TEXT NOT NULL
);

CREATE TABLE deliveries (
    number {serial},
    webhook BIGINT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    alert TEXT NOT NULL,
    state TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    error TEXT
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook, number);
CREATE INDEX deliveries_by_state ON deliveries (state, webhook, table_name, number);
