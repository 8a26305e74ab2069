-- The digest of the source's columns, among the definitions. NULL if it could not be read.
ALTER TABLE run_tables ADD COLUMN source_columns TEXT;

-- A profile quotes values, so it is pruned with the evidence.
CREATE TABLE profiles (
    number {serial},
    table_name TEXT NOT NULL,
    taken_at BIGINT NOT NULL,
    profile TEXT NOT NULL
);
CREATE INDEX profiles_by_table ON profiles (table_name, number);
