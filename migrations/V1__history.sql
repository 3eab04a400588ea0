-- The first stored format. Tables are private; the views are the public interface.
-- A released migration is never edited: add another, and end it by setting user_version.

CREATE TABLE project (
    id             INTEGER PRIMARY KEY,
    name           TEXT NOT NULL UNIQUE,
    default_branch TEXT NOT NULL
);

-- How a checkout finds its project's name again after it moves or its remote changes.
CREATE TABLE checkout (
    project_id  INTEGER NOT NULL REFERENCES project,
    location    TEXT NOT NULL,
    prefix      TEXT NOT NULL,
    remote      TEXT,
    root_commit TEXT,
    is_home     INTEGER NOT NULL, -- the store is in this checkout's own git directory
    PRIMARY KEY (location, prefix)
) WITHOUT ROWID;

-- A run points to four sets of rows. A set is split into buckets by a hash of the subject, and each distinct set,
-- bucket and row is stored once, so the store grows with change. Digests cover content, never ids.
CREATE TABLE row_set (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE);
CREATE TABLE bucket (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE);
CREATE TABLE set_bucket (set_id INTEGER NOT NULL, bucket_id INTEGER NOT NULL, PRIMARY KEY (set_id, bucket_id)) WITHOUT ROWID;
CREATE TABLE bucket_row (bucket_id INTEGER NOT NULL, row_id INTEGER NOT NULL, PRIMARY KEY (bucket_id, row_id)) WITHOUT ROWID;

CREATE TABLE probe_row (
    id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,
    probe TEXT NOT NULL, status TEXT NOT NULL, reason TEXT
);
CREATE TABLE coverage_row (
    id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,
    rule TEXT NOT NULL, status TEXT NOT NULL, reason TEXT, scope TEXT NOT NULL
);
CREATE TABLE observation_row (
    id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,
    subject TEXT NOT NULL, probe TEXT NOT NULL, state TEXT NOT NULL, reason TEXT, evidence TEXT
);
CREATE INDEX claim_rows ON observation_row (subject) WHERE probe = 'hallucination-check';
CREATE TABLE finding_row (
    id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,
    finding_id TEXT NOT NULL, probe TEXT NOT NULL, rule TEXT NOT NULL, severity TEXT NOT NULL,
    confidence INTEGER NOT NULL, standing TEXT NOT NULL, path TEXT, line INTEGER, subject TEXT NOT NULL,
    message TEXT NOT NULL, fix TEXT NOT NULL, evidence TEXT NOT NULL, caused_by TEXT, basis TEXT NOT NULL
);

CREATE TABLE run_settings (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE);

-- Never edited once recorded.
CREATE TABLE run (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    uid              TEXT NOT NULL UNIQUE,
    project_id       INTEGER NOT NULL REFERENCES project,
    kind             TEXT NOT NULL,
    origin           TEXT NOT NULL,
    status           TEXT NOT NULL,
    reason           TEXT,
    commit_sha       TEXT,
    branch           TEXT NOT NULL,
    corrected_at     TEXT NOT NULL,    -- the latest committer time along the commit's first parents
    depth            INTEGER NOT NULL, -- the number of those first parents, itself included
    dirty            INTEGER NOT NULL,
    shallow          INTEGER NOT NULL,
    saw_work_tree    INTEGER NOT NULL,
    as_of            TEXT NOT NULL,
    recorded_at      TEXT NOT NULL,
    counter          INTEGER NOT NULL, -- the order of recording, which a merge keeps
    duration_ms      INTEGER NOT NULL,
    tool_version     TEXT NOT NULL,
    rules_version    INTEGER NOT NULL,
    counts           TEXT NOT NULL,
    settings_id      INTEGER NOT NULL REFERENCES run_settings,
    probes_set       INTEGER NOT NULL REFERENCES row_set,
    coverage_set     INTEGER NOT NULL REFERENCES row_set,
    observations_set INTEGER NOT NULL REFERENCES row_set,
    findings_set     INTEGER NOT NULL REFERENCES row_set,
    seal             BLOB NOT NULL     -- a digest of all the above, by content
);
CREATE INDEX run_in_order ON run (project_id, branch, corrected_at, depth, origin, as_of, counter);
CREATE INDEX run_by_commit ON run (commit_sha);

CREATE TABLE git_commit (
    sha TEXT NOT NULL, project_id INTEGER NOT NULL REFERENCES project,
    author TEXT NOT NULL, committed_at TEXT NOT NULL, subject TEXT NOT NULL,
    PRIMARY KEY (sha, project_id)
) WITHOUT ROWID;

CREATE TABLE git_tag (
    project_id INTEGER NOT NULL REFERENCES project, name TEXT NOT NULL, sha TEXT NOT NULL, is_release INTEGER NOT NULL,
    PRIMARY KEY (project_id, name)
) WITHOUT ROWID;

-- Append-only. The uid is a digest of the row's content, so that two stores merge.
CREATE TABLE baseline (
    id         INTEGER PRIMARY KEY,
    uid        TEXT NOT NULL UNIQUE,
    project_id INTEGER NOT NULL REFERENCES project,
    run_id     INTEGER NOT NULL REFERENCES run,
    source     TEXT NOT NULL,
    extractor  TEXT NOT NULL,
    selector   TEXT,
    taken_at   TEXT NOT NULL,
    facts      TEXT NOT NULL,
    text       TEXT
);

CREATE TABLE closeout (run_id INTEGER PRIMARY KEY REFERENCES run, path TEXT, body TEXT NOT NULL, digest BLOB NOT NULL);

-- Derived from the runs of a branch, and made again when runs arrive out of order.
CREATE TABLE run_order (
    run_id     INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    branch     TEXT NOT NULL,
    kind       TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    charted_at TEXT NOT NULL,
    superseded INTEGER NOT NULL
);
CREATE INDEX run_order_by_kind ON run_order (project_id, branch, kind, seq);

CREATE TABLE episode (
    id           INTEGER PRIMARY KEY,
    project_id   INTEGER NOT NULL,
    branch       TEXT NOT NULL,
    kind         TEXT NOT NULL,
    row_id       INTEGER NOT NULL, -- the finding as it was last seen
    target       TEXT,
    since        TEXT NOT NULL,
    opened_run   INTEGER NOT NULL,
    opened_at    TEXT NOT NULL,
    resolved_run INTEGER,
    resolved_at  TEXT
);
CREATE INDEX episode_by_branch ON episode (project_id, branch, kind, resolved_run);

CREATE TABLE phase (
    episode_id INTEGER NOT NULL,
    began_run  INTEGER NOT NULL,
    began_at   TEXT NOT NULL,
    ended_run  INTEGER,
    ended_at   TEXT,
    severity   TEXT NOT NULL,
    standing   TEXT NOT NULL,
    PRIMARY KEY (episode_id, began_run)
) WITHOUT ROWID;

CREATE VIEW runs AS
SELECT r.id, r.uid, p.name AS project, r.kind, r.origin, r.status, r.commit_sha, r.branch, o.seq, r.dirty, r.as_of,
       r.recorded_at, r.duration_ms, r.tool_version, r.counts, s.json AS settings, r.reason, o.charted_at,
       o.superseded, r.branch = p.default_branch AS on_default_branch
FROM run r
JOIN project p ON p.id = r.project_id
LEFT JOIN run_settings s ON s.id = r.settings_id
LEFT JOIN run_order o ON o.run_id = r.id;

CREATE VIEW latest_runs AS
WITH kinds (kind) AS (VALUES ('staleness'), ('grounding'), ('probe'))
SELECT r.*
FROM (SELECT DISTINCT project_id, branch FROM run_order) b
CROSS JOIN kinds k
CROSS JOIN runs r ON r.id = (
    SELECT run_id FROM run_order o
    WHERE o.project_id = b.project_id AND o.branch = b.branch AND o.kind = k.kind AND NOT o.superseded
    ORDER BY o.seq DESC LIMIT 1);

-- CROSS JOIN fixes the order: a set can be read from its run, but there is no index back from a row.
CREATE VIEW probe_runs AS
SELECT r.id AS run_id, x.probe, x.status, x.reason
FROM run r
CROSS JOIN set_bucket s ON s.set_id = r.probes_set
CROSS JOIN bucket_row b ON b.bucket_id = s.bucket_id
CROSS JOIN probe_row x ON x.id = b.row_id;

CREATE VIEW coverage AS
SELECT r.id AS run_id, x.rule, x.status, x.reason, x.scope
FROM run r
CROSS JOIN set_bucket s ON s.set_id = r.coverage_set
CROSS JOIN bucket_row b ON b.bucket_id = s.bucket_id
CROSS JOIN coverage_row x ON x.id = b.row_id;

CREATE VIEW observations AS
SELECT r.id AS run_id, x.probe, x.subject, x.state, x.reason, x.evidence
FROM run r
CROSS JOIN set_bucket s ON s.set_id = r.observations_set
CROSS JOIN bucket_row b ON b.bucket_id = s.bucket_id
CROSS JOIN observation_row x ON x.id = b.row_id;

CREATE VIEW findings AS
SELECT r.id AS run_id, x.finding_id AS id, x.probe, x.rule, x.severity, x.confidence, x.standing, x.path, x.line,
       x.subject, x.message, x.evidence, x.caused_by, x.fix, x.basis
FROM run r
CROSS JOIN set_bucket s ON s.set_id = r.findings_set
CROSS JOIN bucket_row b ON b.bucket_id = s.bucket_id
CROSS JOIN finding_row x ON x.id = b.row_id;

CREATE VIEW episodes AS
SELECT p.name AS project, e.branch, x.finding_id, x.rule, x.path, x.subject, x.severity, e.since,
       e.opened_run, e.opened_at, opened.commit_sha AS opened_commit,
       e.resolved_run, e.resolved_at, resolved.commit_sha AS resolved_commit,
       e.id, e.kind, x.probe, x.standing, x.line, x.message, x.fix, x.evidence, x.caused_by,
       e.branch = p.default_branch AS on_default_branch
FROM episode e
JOIN project p ON p.id = e.project_id
CROSS JOIN finding_row x ON x.id = e.row_id
LEFT JOIN run opened ON opened.id = e.opened_run
LEFT JOIN run resolved ON resolved.id = e.resolved_run;

CREATE VIEW phases AS
SELECT p.name AS project, e.branch, h.episode_id, h.severity, h.standing, h.began_run, h.began_at, h.ended_run,
       h.ended_at, h.began_run = e.opened_run AS opens, h.ended_run IS NOT NULL AND h.ended_run IS e.resolved_run AS resolves,
       e.branch = p.default_branch AS on_default_branch
FROM episode e
JOIN project p ON p.id = e.project_id
CROSS JOIN phase h ON h.episode_id = e.id;

CREATE VIEW commits AS
SELECT p.name AS project, c.sha, c.author, c.committed_at, c.subject
FROM git_commit c JOIN project p ON p.id = c.project_id;

CREATE VIEW tags AS
SELECT p.name AS project, t.name, t.sha, t.is_release
FROM git_tag t JOIN project p ON p.id = t.project_id;

CREATE VIEW claims AS
SELECT p.name AS project, c.sha, c.author, c.committed_at, x.subject, x.state, x.reason, x.evidence
FROM (SELECT max(id) AS id FROM observation_row WHERE probe = 'hallucination-check' GROUP BY subject) latest
CROSS JOIN observation_row x ON x.id = latest.id
CROSS JOIN git_commit c ON c.sha = substr(x.subject, 1, 40)
JOIN project p ON p.id = c.project_id;

CREATE VIEW baselines AS
SELECT p.name AS project, b.run_id, b.source, b.extractor, b.selector, b.taken_at, b.facts, b.text
FROM baseline b JOIN project p ON p.id = b.project_id;

CREATE VIEW closeouts AS
SELECT run_id, path, body FROM closeout;

PRAGMA user_version = 1;
