-- format1.go moves entries and answers into these tables, and then drops those two.

-- What each call added to its run. A writer draws positions under a lock that it holds
-- until it has committed, so position is the order of commits, and a reader that follows
-- it misses nothing.
CREATE TABLE calls (
    position       bigint PRIMARY KEY, -- of its last entry; each entry has one of its own
    run_id         text   COLLATE "C" NOT NULL,
    first_sequence bigint NOT NULL,
    last_sequence  bigint NOT NULL,
    hash           bytea  NOT NULL,    -- of its last entry
    request        bytea,              -- the caller, a zero byte and the request id, if any
    body           bytea  NOT NULL     -- see package stored
);
ALTER TABLE calls ALTER body SET STORAGE EXTERNAL; -- it is compressed already
CREATE UNIQUE INDEX calls_by_run ON calls (run_id, first_sequence);
CREATE UNIQUE INDEX calls_by_request ON calls (request) WHERE request IS NOT NULL;

-- It changes with the calls that open and end runs, one-call runs aside.
CREATE TABLE open_runs (
    caller text   COLLATE "C" PRIMARY KEY,
    runs   bigint NOT NULL
);

-- It has one row: the last call that runs, classes and decisions have taken in.
CREATE TABLE indexed (position bigint NOT NULL);
INSERT INTO indexed VALUES (0);

-- An index of the decisions, to find them by. See decision.go.
CREATE TABLE classes (
    term    bigint  PRIMARY KEY,
    pack    text    NOT NULL,
    action  text    NOT NULL,
    verdict integer NOT NULL,
    rule    text    NOT NULL,
    shadow  boolean NOT NULL
);
CREATE TABLE decisions (
    term     bigint NOT NULL,
    time     bigint NOT NULL,
    position bigint NOT NULL, -- of its call
    PRIMARY KEY (term, time, position)
);
