-- One schema serves a person's store, their notebook, a workspace and its backups. A change to it is a new file beside this
-- one, in the SQL that SQLite and PostgreSQL share. A table comes after those that it refers to, as backups are copied in order.

-- +goose Up

-- ==== What agents did ====

-- The entry itself is body, as the journal had it. The other columns are there to search by.
CREATE TABLE events (
    -- The bytes taken in up to and with this entry: both its place in the order of arrival and the measure for pruning.
    seq         BIGINT NOT NULL PRIMARY KEY,
    id          TEXT   NOT NULL UNIQUE,
    version     BIGINT NOT NULL,
    time_us     BIGINT NOT NULL,
    -- When the store took the event in, by its own clock.
    received_us BIGINT NOT NULL DEFAULT 0,
    device_id   TEXT   NOT NULL,
    user_id     TEXT   NOT NULL,
    agent       TEXT   NOT NULL,
    session_id  TEXT   NOT NULL,
    kind        TEXT   NOT NULL DEFAULT 'decision',
    verdict     TEXT   NOT NULL,
    rule        TEXT   NOT NULL,
    -- The bit set of store.Concern.
    concerns    BIGINT NOT NULL DEFAULT 0,
    -- An event that fired two hooks has two rows. The later is an echo: it names the seq of the first, and is never listed.
    hook        TEXT   NOT NULL DEFAULT '',
    likeness    TEXT   NOT NULL DEFAULT '',
    echo_of     BIGINT NOT NULL DEFAULT 0,
    -- Last because it is large.
    body        TEXT   NOT NULL
);
-- This finds a session's timeline, and the events that a new one may be an echo of.
CREATE INDEX events_by_session ON events (device_id, session_id, time_us, seq);
CREATE INDEX events_by_user ON events (user_id, seq);

-- One row. The last seq outlives its event, so that none is ever used twice.
CREATE TABLE intake (
    last_seq BIGINT NOT NULL
);
INSERT INTO intake (last_seq) VALUES (0);

-- How far each segment of the journal has been taken in.
CREATE TABLE journal_cursors (
    segment     TEXT   NOT NULL PRIMARY KEY,
    head        TEXT   NOT NULL,
    byte_offset BIGINT NOT NULL
);

-- Sums of the events, changed in the transaction that adds them.
CREATE TABLE tallies (
    -- Whose events are counted: a user's id, or '' for everyone's.
    scope       TEXT   NOT NULL,
    -- What name is the name of: a store.Dimension.
    dimension   TEXT   NOT NULL,
    -- As 2027-01-31. Tallies by user are of a month, and have its first day.
    day         TEXT   NOT NULL,
    name        TEXT   NOT NULL,
    calls       BIGINT NOT NULL,
    asked       BIGINT NOT NULL,
    denied      BIGINT NOT NULL,
    observed    BIGINT NOT NULL,
    sensitive   BIGINT NOT NULL,
    input       BIGINT NOT NULL,
    output      BIGINT NOT NULL,
    cache_read  BIGINT NOT NULL,
    cache_write BIGINT NOT NULL,
    PRIMARY KEY (scope, dimension, day, name)
);

-- A summary of each run of events, from which a search knows that it need not read them.
CREATE TABLE event_blocks (
    number      BIGINT NOT NULL PRIMARY KEY,
    earliest_us BIGINT NOT NULL,
    latest_us   BIGINT NOT NULL,
    -- A Bloom filter of their words and fields.
    terms       BYTEA  NOT NULL
);

-- Sums of one person's calls, changed in the transaction that adds them.
CREATE TABLE work (
    day      TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    agent    TEXT   NOT NULL,
    calls    BIGINT NOT NULL,
    writes   BIGINT NOT NULL,
    deletes  BIGINT NOT NULL,
    installs BIGINT NOT NULL,
    asked    BIGINT NOT NULL,
    denied   BIGINT NOT NULL,
    observed BIGINT NOT NULL,
    PRIMARY KEY (day, project, agent)
);

-- ==== The monitor's findings ====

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

-- ==== The console's notebook ====

-- What a person keeps in their notebook: tasks, lists, projects, notes, snippets and commands.
CREATE TABLE items (
    kind       TEXT   NOT NULL,
    -- A task's number, or another item's name in lower case.
    handle     TEXT   NOT NULL,
    number     BIGINT NOT NULL,
    name       TEXT   NOT NULL,
    body       TEXT   NOT NULL,
    list       TEXT   NOT NULL,
    project    TEXT   NOT NULL,
    link       TEXT   NOT NULL,
    created_us BIGINT NOT NULL,
    -- 0 while a task is open.
    done_us    BIGINT NOT NULL,
    PRIMARY KEY (kind, handle)
);

-- One row. The last number outlives its task, so that none is ever used twice.
CREATE TABLE task_numbers (
    last_number BIGINT NOT NULL
);
INSERT INTO task_numbers (last_number) VALUES (0);

-- ==== A workspace's people ====

-- Every change that anyone made to a workspace. Rows are only added, and their ids sort by time.
CREATE TABLE audit (
    id      TEXT   NOT NULL PRIMARY KEY,
    time_us BIGINT NOT NULL,
    actor   TEXT   NOT NULL,
    address TEXT   NOT NULL,
    action  TEXT   NOT NULL,
    target  TEXT   NOT NULL,
    detail  TEXT   NOT NULL
);

-- A person is disabled and never deleted, since history names them.
CREATE TABLE users (
    id            TEXT    NOT NULL PRIMARY KEY,
    email         TEXT    NOT NULL UNIQUE,
    name          TEXT    NOT NULL,
    role          TEXT    NOT NULL,
    disabled      BOOLEAN NOT NULL DEFAULT FALSE,
    password_hash TEXT    NOT NULL DEFAULT '',
    -- Who they are to the identity provider, from their first single sign-on.
    sso_issuer    TEXT    NOT NULL DEFAULT '',
    sso_subject   TEXT    NOT NULL DEFAULT '',
    created_us    BIGINT  NOT NULL DEFAULT 0,
    signed_in_us  BIGINT  NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX users_by_subject ON users (sso_issuer, sso_subject) WHERE sso_subject <> '';
CREATE INDEX users_by_role ON users (role);

CREATE TABLE user_sessions (
    id         TEXT   NOT NULL PRIMARY KEY,
    token_hash TEXT   NOT NULL UNIQUE,
    user_id    TEXT   NOT NULL REFERENCES users (id),
    address    TEXT   NOT NULL,
    created_us BIGINT NOT NULL
);
CREATE INDEX user_sessions_by_user ON user_sessions (user_id);

-- Links that work once: each lets its holder choose the password of an account, new or not.
CREATE TABLE user_links (
    id         TEXT   NOT NULL PRIMARY KEY,
    token_hash TEXT   NOT NULL UNIQUE,
    purpose    TEXT   NOT NULL,
    email      TEXT   NOT NULL,
    role       TEXT   NOT NULL,
    -- Empty for the server's operator.
    maker_id   TEXT   NOT NULL,
    expires_us BIGINT NOT NULL
);
CREATE INDEX user_links_by_email ON user_links (email);

CREATE TABLE attempts (
    key_hash TEXT   NOT NULL PRIMARY KEY,
    made     BIGINT NOT NULL,
    until_us BIGINT NOT NULL
);

CREATE TABLE export_tokens (
    id         TEXT   NOT NULL PRIMARY KEY,
    token_hash TEXT   NOT NULL UNIQUE,
    name       TEXT   NOT NULL,
    scope      TEXT   NOT NULL,
    maker_id   TEXT   NOT NULL REFERENCES users (id),
    created_us BIGINT NOT NULL
);

-- One row.
CREATE TABLE workspace_settings (
    retention_days BIGINT NOT NULL,
    session_hours  BIGINT NOT NULL
);
INSERT INTO workspace_settings (retention_days, session_hours) VALUES (90, 24);

-- ==== A workspace's devices and their policy ====

-- One row for each installation: a user's account on a machine. A revoked one stays, so that its token stays refused.
CREATE TABLE devices (
    id           TEXT   NOT NULL PRIMARY KEY,
    token_hash   TEXT   NOT NULL UNIQUE,
    name         TEXT   NOT NULL,
    -- Empty for a device that IT enrolled, until it is given to someone.
    user_id      TEXT   NOT NULL DEFAULT '',
    enrolment_id TEXT   NOT NULL DEFAULT '',
    created_us   BIGINT NOT NULL,
    revoked_us   BIGINT NOT NULL DEFAULT 0,
    -- The rest is from its last report.
    account      TEXT   NOT NULL DEFAULT '',
    os           TEXT   NOT NULL DEFAULT '',
    version      TEXT   NOT NULL DEFAULT '',
    seen_us      BIGINT NOT NULL DEFAULT 0,
    fired_us     BIGINT NOT NULL DEFAULT 0,
    guarded      TEXT   NOT NULL DEFAULT '',
    trouble      TEXT   NOT NULL DEFAULT '',
    servers_hash TEXT   NOT NULL DEFAULT ''
);
CREATE INDEX devices_by_name ON devices (name, id);
CREATE INDEX devices_by_user ON devices (user_id);
CREATE INDEX devices_by_enrolment ON devices (enrolment_id);

-- Apart from devices, so that a search reads short rows.
CREATE TABLE device_reports (
    device_id TEXT NOT NULL PRIMARY KEY,
    body      TEXT NOT NULL
);

-- Which devices have which MCP server. The details are in their reports.
CREATE TABLE device_servers (
    name      TEXT   NOT NULL,
    device_id TEXT   NOT NULL,
    -- 1 if an entry of this name spells out a key.
    exposed   BIGINT NOT NULL,
    used_us   BIGINT NOT NULL,
    PRIMARY KEY (name, device_id)
);
CREATE INDEX device_servers_by_device ON device_servers (device_id);
CREATE INDEX device_servers_totals ON device_servers (name, exposed, used_us);

-- Devices that wait for a person to confirm their code.
CREATE TABLE device_sign_ins (
    code       TEXT   NOT NULL PRIMARY KEY,
    token_hash TEXT   NOT NULL UNIQUE,
    name       TEXT   NOT NULL,
    account    TEXT   NOT NULL,
    os         TEXT   NOT NULL,
    version    TEXT   NOT NULL,
    address    TEXT   NOT NULL,
    expires_us BIGINT NOT NULL,
    outcome    TEXT   NOT NULL DEFAULT ''
);

CREATE TABLE enrolment_tokens (
    id         TEXT   NOT NULL PRIMARY KEY,
    token_hash TEXT   NOT NULL UNIQUE,
    name       TEXT   NOT NULL,
    author     TEXT   NOT NULL,
    created_us BIGINT NOT NULL,
    -- With 0, it does not expire, and has no limit.
    expires_us BIGINT NOT NULL,
    max_uses   BIGINT NOT NULL,
    uses       BIGINT NOT NULL DEFAULT 0,
    revoked_us BIGINT NOT NULL DEFAULT 0
);

-- One row. Every change of policy updates it first, so serials are in the order of their commits.
CREATE TABLE policy_state (
    serial      BIGINT NOT NULL,
    signing_key TEXT   NOT NULL,
    -- JSON: what each earlier key signed to name the next.
    handovers   TEXT   NOT NULL DEFAULT '[]'
);
INSERT INTO policy_state (serial, signing_key) VALUES (1, '');

-- When each scope last changed. A scope is '' for the organisation, or the id of a user or of a device.
CREATE TABLE policy_serials (
    scope  TEXT   NOT NULL PRIMARY KEY,
    serial BIGINT NOT NULL
);

-- Rows are only added.
CREATE TABLE policy_versions (
    scope    TEXT   NOT NULL,
    version  BIGINT NOT NULL,
    policy   TEXT   NOT NULL,
    settings TEXT   NOT NULL,
    -- The settings as they were understood: flat, and with no comments.
    resolved TEXT   NOT NULL,
    author   TEXT   NOT NULL,
    note     TEXT   NOT NULL,
    time_us  BIGINT NOT NULL,
    PRIMARY KEY (scope, version)
);

CREATE TABLE mcp_blocks (
    name    TEXT   NOT NULL,
    scope   TEXT   NOT NULL,
    author  TEXT   NOT NULL,
    time_us BIGINT NOT NULL,
    PRIMARY KEY (name, scope)
);

-- ==== A workspace's apps ====

-- One row. An allowance of 0 is unlimited.
CREATE TABLE app_settings (
    id               BIGINT  NOT NULL PRIMARY KEY,
    enabled          BOOLEAN NOT NULL,
    level            TEXT    NOT NULL,
    review           BOOLEAN NOT NULL,
    pause_mode       TEXT    NOT NULL,
    never_pause      TEXT    NOT NULL,
    findings_allowed BIGINT  NOT NULL,
    checks_allowed   BIGINT  NOT NULL,
    reviews_allowed  BIGINT  NOT NULL,
    version          BIGINT  NOT NULL
);
INSERT INTO app_settings VALUES (1, FALSE, 'standard', TRUE, 'dry-run', '', 0, 0, 0, 1);

CREATE TABLE app_usage (
    month    TEXT   NOT NULL PRIMARY KEY,
    findings BIGINT NOT NULL DEFAULT 0,
    checks   BIGINT NOT NULL DEFAULT 0,
    reviews  BIGINT NOT NULL DEFAULT 0
);

-- A device that reports is an app too, under its own id and with no token. A removed app keeps its row, for its findings.
CREATE TABLE apps (
    id         TEXT    NOT NULL PRIMARY KEY,
    name       TEXT    NOT NULL,
    device     BOOLEAN NOT NULL,
    user_id    TEXT    NOT NULL,
    token_hash TEXT    UNIQUE,
    per_minute BIGINT  NOT NULL,
    seen_us    BIGINT  NOT NULL DEFAULT 0,
    -- When it first told of a host that it calls.
    hosts_us   BIGINT  NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX apps_by_name ON apps (lower(name)) WHERE token_hash IS NOT NULL;
CREATE INDEX apps_by_user ON apps (user_id);

-- host is the hash of a name.
CREATE TABLE app_hosts (
    app_id TEXT NOT NULL REFERENCES apps (id),
    host   TEXT NOT NULL,
    PRIMARY KEY (app_id, host)
);

-- The finding itself is body.
CREATE TABLE app_findings (
    id        TEXT    NOT NULL PRIMARY KEY,
    app_id    TEXT    NOT NULL REFERENCES apps (id),
    rule      TEXT    NOT NULL,
    -- The place in finding.Severities.
    severity  BIGINT  NOT NULL,
    roll_up   BOOLEAN NOT NULL,
    sender    TEXT    NOT NULL,
    -- Where a vulnerable dependency is, until it is fixed.
    project   TEXT    NOT NULL,
    fate      TEXT    NOT NULL,
    last_us   BIGINT  NOT NULL,
    -- When a replica may take it to the model, or 0.
    review_us BIGINT  NOT NULL,
    body      TEXT    NOT NULL
);
CREATE INDEX app_findings_by_time ON app_findings (roll_up, last_us, id);
CREATE INDEX app_findings_by_app ON app_findings (app_id, roll_up, last_us, id);
CREATE INDEX app_findings_by_rule ON app_findings (rule, roll_up, last_us, id);
CREATE INDEX app_findings_by_sender ON app_findings (sender, roll_up, last_us, id);
CREATE INDEX app_findings_to_fix ON app_findings (app_id, project, severity) WHERE project <> '';
CREATE INDEX app_findings_to_review ON app_findings (review_us) WHERE review_us > 0;

-- The charts and the risks read only this. day counts from 1970, in UTC.
CREATE TABLE app_tallies (
    day      BIGINT  NOT NULL,
    app_id   TEXT    NOT NULL REFERENCES apps (id),
    rule     TEXT    NOT NULL,
    severity BIGINT  NOT NULL,
    roll_up  BOOLEAN NOT NULL,
    title    TEXT    NOT NULL,
    findings BIGINT  NOT NULL,
    requests BIGINT  NOT NULL,
    last_us  BIGINT  NOT NULL,
    PRIMARY KEY (day, app_id, rule, severity, roll_up)
);

-- An app_id of '' is every app, here and in app_pauses.
CREATE TABLE app_rules (
    id      TEXT    NOT NULL PRIMARY KEY,
    app_id  TEXT    NOT NULL,
    rule    TEXT    NOT NULL,
    place   TEXT    NOT NULL,
    path    TEXT    NOT NULL,
    mute    BOOLEAN NOT NULL,
    author  TEXT    NOT NULL,
    matches BIGINT  NOT NULL DEFAULT 0
);

-- book is in the format of package pause. until_us is when its last pause ends.
CREATE TABLE app_pauses (
    app_id   TEXT   NOT NULL PRIMARY KEY,
    book     TEXT   NOT NULL DEFAULT '',
    version  BIGINT NOT NULL DEFAULT 0,
    until_us BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE app_webhooks (
    id       TEXT    NOT NULL PRIMARY KEY,
    name     TEXT    NOT NULL,
    url      TEXT    NOT NULL,
    secret   TEXT    NOT NULL,
    severity TEXT    NOT NULL,
    -- The ids of the apps that it hears of, or '' for all.
    apps     TEXT    NOT NULL,
    -- Nothing is sent before this. A replica claims the webhook by moving it on.
    next_us  BIGINT  NOT NULL DEFAULT 0,
    -- The most findings in the next message.
    most     BIGINT  NOT NULL DEFAULT 100,
    failures BIGINT  NOT NULL DEFAULT 0,
    stopped  BOOLEAN NOT NULL DEFAULT FALSE,
    problem  TEXT    NOT NULL DEFAULT '',
    sent_us  BIGINT  NOT NULL DEFAULT 0
);

CREATE TABLE app_deliveries (
    id         TEXT   NOT NULL PRIMARY KEY,
    webhook_id TEXT   NOT NULL REFERENCES app_webhooks (id) ON DELETE CASCADE,
    finding_id TEXT   NOT NULL,
    severity   BIGINT NOT NULL,
    body       TEXT   NOT NULL,
    state      TEXT   NOT NULL,
    attempts   BIGINT NOT NULL DEFAULT 0,
    problem    TEXT   NOT NULL DEFAULT '',
    queued_us  BIGINT NOT NULL
);
CREATE INDEX app_deliveries_by_webhook ON app_deliveries (webhook_id, id);
CREATE INDEX app_deliveries_by_finding ON app_deliveries (finding_id);
CREATE INDEX app_deliveries_waiting ON app_deliveries (webhook_id, severity DESC, id) WHERE state = 'waiting';

-- ==== A workspace's library ====

-- A row outlives its versions, so that nobody else can take a name that people have installed.
CREATE TABLE shares (
    name     TEXT   NOT NULL PRIMARY KEY,
    owner_id TEXT   NOT NULL REFERENCES users (id),
    -- The number of the last version that was ever published.
    latest   BIGINT NOT NULL
);

CREATE TABLE share_versions (
    name         TEXT   NOT NULL REFERENCES shares (name),
    number       BIGINT NOT NULL,
    kind         TEXT   NOT NULL,
    title        TEXT   NOT NULL,
    description  TEXT   NOT NULL,
    note         TEXT   NOT NULL,
    digest       TEXT   NOT NULL,
    status       TEXT   NOT NULL,
    reason       TEXT   NOT NULL,
    publisher_id TEXT   NOT NULL REFERENCES users (id),
    created_us   BIGINT NOT NULL,
    -- JSON, last because it is large.
    scan         TEXT   NOT NULL,
    files        TEXT   NOT NULL,
    PRIMARY KEY (name, number)
);
CREATE INDEX share_versions_by_status ON share_versions (status, name, number);

-- One row.
CREATE TABLE library_settings (
    mode TEXT NOT NULL
);
INSERT INTO library_settings (mode) VALUES ('open');
