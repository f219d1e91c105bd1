-- +goose Up

-- The finding itself is body. A row is replaced as repeats fold into it.
CREATE TABLE findings (
    id       TEXT   NOT NULL PRIMARY KEY,
    last_us  BIGINT NOT NULL,
    -- The place in finding.Severities.
    severity BIGINT NOT NULL,
    roll_up  BIGINT NOT NULL,
    rule     TEXT   NOT NULL,
    sender   TEXT   NOT NULL,
    body     TEXT   NOT NULL,
    -- The second opinion comes apart from the counts, so neither overwrites the other.
    review   TEXT   NOT NULL DEFAULT ''
);
CREATE INDEX findings_by_time ON findings (last_us, id);
CREATE INDEX findings_by_kind ON findings (roll_up, last_us);
