-- +goose Up

ALTER TABLE events ADD COLUMN kind TEXT NOT NULL DEFAULT 'decision';

-- An event that fired two hooks has two rows. The later is an echo: it names the seq of the first, and is never listed.
ALTER TABLE events ADD COLUMN hook     TEXT   NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN likeness TEXT   NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN echo_of  BIGINT NOT NULL DEFAULT 0;
CREATE INDEX events_by_likeness ON events (likeness, time_us) WHERE likeness <> '';
