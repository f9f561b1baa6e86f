-- A day's clicks on some neighbouring links, with all that is known of each. The
-- rows add up. What schema 1 stored stays in tallies and in clicks.details.
CREATE TABLE rollups (
    part       bigint NOT NULL, -- which 8,192 links
    day        integer NOT NULL,
    first_link bigint NOT NULL,
    last_link  bigint NOT NULL,
    fresh      boolean NOT NULL, -- until a compaction merges it with the others of its part and day
    record     bytea NOT NULL
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.02, vacuum_truncate = false);
ALTER TABLE rollups ALTER record SET STORAGE EXTERNAL, REPLICA IDENTITY FULL;
CREATE INDEX rollups_part ON rollups (part, day);
CREATE INDEX rollups_day ON rollups (day);
CREATE INDEX rollups_fresh ON rollups (part, day) WHERE fresh;
