-- Data sets, plans and descriptions, in the chunks in which they travel.
CREATE TABLE chunks (
    hash BLOB NOT NULL,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (hash, number)
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    dataset BLOB NOT NULL,
    plan BLOB NOT NULL,
    about BLOB NOT NULL,
    fingerprint BLOB NOT NULL,
    -- Its last RunStatus, once it has ended.
    ending BLOB
);

-- Every series that a plan of the run has ever had, with totals over its results.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    key BLOB NOT NULL,
    results INTEGER NOT NULL DEFAULT 0,
    seconds REAL NOT NULL DEFAULT 0,
    links INTEGER NOT NULL DEFAULT 0,
    auc_sum REAL NOT NULL DEFAULT 0,
    UNIQUE (run, key)
);

-- A task is series.id * 2^32 + its index. Rows are never changed or deleted.
CREATE TABLE results (
    task INTEGER PRIMARY KEY,
    nanoseconds INTEGER NOT NULL,
    worker INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    outcome BLOB NOT NULL
);

-- A task that is here and in `results` is disputed, and counts again only once it is confirmed.
CREATE TABLE set_aside (
    task INTEGER PRIMARY KEY,
    error TEXT NOT NULL
);

CREATE TABLE workers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- The users' programs of which a result is stored.
CREATE TABLE programs (
    run INTEGER NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    varies INTEGER NOT NULL,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;
