-- Records may now end in tagged fields. Those of schema 1 stay valid as they are.

-- The imported rows that have made a link. A link keeps its origin for good.
CREATE TABLE origins (
    origin bytea PRIMARY KEY,
    link   bigint NOT NULL
);

-- Once a table is in a publication, PostgreSQL refuses to delete or update its
-- rows unless it has a replica identity. These three have no primary key.
ALTER TABLE clicks REPLICA IDENTITY FULL;
ALTER TABLE tallies REPLICA IDENTITY FULL;
ALTER TABLE notices REPLICA IDENTITY FULL;

-- The floor of the sequence, which rises with the clock: where it stood, and when.
ALTER TABLE shorten
    ADD floor_number bigint NOT NULL DEFAULT 0,
    ADD floor_time   timestamptz NOT NULL DEFAULT 'epoch';

-- The values of every collection. They take the place of the table documents,
-- which stays, empty of values, for nodes of schema 1 that still run.
CREATE TABLE records (
    key   bytea PRIMARY KEY,
    value bytea NOT NULL
);

-- The latest writes of the records that nodes cache, numbered in the order of their commits.
CREATE TABLE record_log (
    version bigint PRIMARY KEY,
    key     bytea NOT NULL
);
INSERT INTO record_log VALUES (1, '');
