-- A job that runs on one node at a time belongs to the node that holds its lease.
CREATE TABLE job_leases (
    name    text PRIMARY KEY,
    node    text NOT NULL,
    expires timestamptz NOT NULL
);

-- The nodes used to take turns at compaction by this time.
ALTER TABLE shorten DROP COLUMN folded_at;
