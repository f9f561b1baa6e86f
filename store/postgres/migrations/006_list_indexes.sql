-- The tags as a list, of which the planner can tell the common from the rare.
ALTER TABLE links ADD tag_list text[] COLLATE "C"
    GENERATED ALWAYS AS (string_to_array(encode(btrim(tags, ','), 'escape'), ',')) STORED;

-- Most links may have tags, so deleted and guarded ones get indexes of their own.
-- A plain new link enters none of these.
DROP INDEX links_marked;
CREATE INDEX links_deleted ON links (added) WHERE deleted;
CREATE INDEX links_guarded ON links (added) WHERE guarded;
CREATE INDEX links_tagged ON links (added) WHERE tags IS NOT NULL;

-- The create that fills this index's list of new entries has to file them all, so the list is short.
CREATE INDEX links_tags ON links USING gin (tag_list) WITH (gin_pending_list_limit = 256) WHERE tag_list IS NOT NULL;

-- A plain new link enters these on their last page, which PostgreSQL reaches without a search.
-- Neither holds id as it is, or a plan made for a small table might search it for an ID.
CREATE INDEX links_by_created ON links (created, (id + 0));
CREATE INDEX links_by_title ON links (by_title DESC, (-id) DESC);
