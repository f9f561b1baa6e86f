-- The nodes that may say from memory that a code is free. Whoever takes a code waits for them.
CREATE TABLE read_leases (
    node    text PRIMARY KEY,
    expires timestamptz NOT NULL
);
