"""The database's history: append a migration, and never edit one that was released."""

from sqlite_utils import Database, Migrations

migrations = Migrations("openbiliclaw")


@migrations()
def m001_first_format(db: Database) -> None:
    db.executescript("""
        CREATE TABLE items (
            key TEXT PRIMARY KEY, platform TEXT NOT NULL, content_id TEXT NOT NULL, url TEXT NOT NULL,
            content_type TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL, tags TEXT NOT NULL,
            author TEXT NOT NULL, author_id TEXT NOT NULL, cover_url TEXT NOT NULL, published_s REAL,
            duration_s INTEGER, counters TEXT NOT NULL, from_source INTEGER NOT NULL,
            fingerprint TEXT NOT NULL
        );
        CREATE INDEX items_by_fingerprint ON items (fingerprint);
        CREATE INDEX items_by_cover ON items (cover_url) WHERE cover_url LIKE 'http%';

        CREATE TABLE events (
            position INTEGER PRIMARY KEY AUTOINCREMENT, event_id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
            origin TEXT NOT NULL, at_s REAL, effective_s REAL NOT NULL, item_key TEXT REFERENCES items,
            text TEXT NOT NULL, verdict TEXT, details TEXT NOT NULL
        );
        CREATE INDEX events_by_kind ON events (kind, effective_s);
        CREATE INDEX events_by_item ON events (item_key);

        CREATE TABLE seen (item_key TEXT PRIMARY KEY, at_s REAL NOT NULL) WITHOUT ROWID;

        CREATE TABLE subscriptions (
            id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, address TEXT NOT NULL,
            title TEXT NOT NULL, state TEXT NOT NULL, problem TEXT, UNIQUE (source, address)
        );
        CREATE TABLE subscription_items (
            subscription_id INTEGER NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
            item_key TEXT NOT NULL, item TEXT NOT NULL, first_seen_s REAL NOT NULL,
            PRIMARY KEY (subscription_id, item_key)
        );

        CREATE TABLE pool (
            item_key TEXT PRIMARY KEY REFERENCES items, source TEXT NOT NULL, lead TEXT,
            subscription_id INTEGER, route TEXT NOT NULL, admitted_s REAL NOT NULL, copy TEXT
        ) WITHOUT ROWID;
        CREATE INDEX pool_by_age ON pool (admitted_s);
        CREATE TABLE expired (item_key TEXT PRIMARY KEY, at_s REAL NOT NULL) WITHOUT ROWID;
        CREATE TABLE judged (
            item_key TEXT PRIMARY KEY, score REAL NOT NULL, withheld INTEGER NOT NULL, at_s REAL NOT NULL
        ) WITHOUT ROWID;

        CREATE TABLE recommendations (
            id INTEGER PRIMARY KEY AUTOINCREMENT, item_key TEXT NOT NULL UNIQUE REFERENCES items,
            source TEXT NOT NULL, evidence TEXT NOT NULL, served_s REAL NOT NULL, page INTEGER NOT NULL,
            journal_position INTEGER NOT NULL, route TEXT NOT NULL, verdict TEXT, score REAL,
            written TEXT NOT NULL
        );
        CREATE INDEX recommendations_by_page ON recommendations (page);

        CREATE TABLE rules (
            id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, value TEXT NOT NULL COLLATE NOCASE,
            scope TEXT NOT NULL, until_s REAL, UNIQUE (kind, value, scope)
        );
        CREATE TABLE hidden (
            rule_id INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE, item_key TEXT NOT NULL,
            title TEXT NOT NULL, url TEXT NOT NULL, UNIQUE (rule_id, item_key)
        );

        CREATE TABLE background (
            id INTEGER PRIMARY KEY AUTOINCREMENT, item_key TEXT NOT NULL UNIQUE, item TEXT NOT NULL
        );

        CREATE TABLE vectors (
            id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, width INTEGER NOT NULL,
            digest BLOB NOT NULL, vector BLOB NOT NULL, UNIQUE (model, width, digest)
        );

        CREATE TABLE model_usage (
            day TEXT NOT NULL, job TEXT NOT NULL, instance TEXT NOT NULL, calls INTEGER NOT NULL,
            input_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
            cost REAL NOT NULL, PRIMARY KEY (day, job, instance)
        ) WITHOUT ROWID;
        CREATE TABLE model_traces (id INTEGER PRIMARY KEY AUTOINCREMENT, trace TEXT NOT NULL);

        CREATE TABLE changes (
            id INTEGER PRIMARY KEY AUTOINCREMENT, at_s REAL NOT NULL, author TEXT NOT NULL, summary TEXT NOT NULL,
            why TEXT NOT NULL, signature TEXT NOT NULL, undone INTEGER NOT NULL, seen INTEGER NOT NULL,
            listed INTEGER NOT NULL
        );
        CREATE INDEX undone_changes ON changes (signature) WHERE undone;
        CREATE TABLE claims (
            id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, subject TEXT NOT NULL, claim TEXT NOT NULL,
            from_s REAL NOT NULL, until_s REAL, opened_by INTEGER NOT NULL, closed_by INTEGER
        );
        CREATE UNIQUE INDEX standing_claims ON claims (kind, subject) WHERE until_s IS NULL;
        CREATE INDEX claims_by_opening ON claims (opened_by);
        CREATE INDEX claims_by_closing ON claims (closed_by);
        CREATE TABLE citations (
            claim_id INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE, position INTEGER NOT NULL REFERENCES events,
            PRIMARY KEY (claim_id, position)
        ) WITHOUT ROWID;
        CREATE INDEX citations_by_event ON citations (position);

        CREATE TABLE forgetting (epoch INTEGER NOT NULL, salt BLOB NOT NULL);
        INSERT INTO forgetting VALUES (0, randomblob(16));
        CREATE TABLE forgetting_jobs (id INTEGER PRIMARY KEY, job TEXT NOT NULL);
        CREATE TABLE forgotten_spans (id INTEGER PRIMARY KEY, span TEXT NOT NULL);
        CREATE TABLE tombstones (digest INTEGER PRIMARY KEY, until_s REAL NOT NULL);

        CREATE TABLE notes (owner TEXT PRIMARY KEY, note TEXT NOT NULL) WITHOUT ROWID;

        PRAGMA user_version = 1;
    """)


@migrations()
def m002_dialogue(db: Database) -> None:
    db.executescript("""
        CREATE TABLE turns (
            number INTEGER PRIMARY KEY AUTOINCREMENT, turn_id TEXT NOT NULL UNIQUE, ref TEXT,
            status TEXT NOT NULL, learning TEXT NOT NULL, turn TEXT NOT NULL
        );
        CREATE INDEX pending_turns ON turns (number) WHERE status = 'pending';
        CREATE INDEX unlearned_turns ON turns (number) WHERE learning IN ('due', 'replay');
        CREATE INDEX card_turns ON turns (number) WHERE ref IS NOT NULL;

        CREATE TABLE saved (
            position INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, kind TEXT NOT NULL,
            item_key TEXT NOT NULL REFERENCES items, note TEXT NOT NULL, added_s REAL NOT NULL,
            UNIQUE (item_key, kind)
        );

        CREATE VIRTUAL TABLE recall_words USING fts5 (
            words, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
        );
        CREATE TABLE recall_entries (
            id INTEGER PRIMARY KEY, digest INTEGER NOT NULL UNIQUE, position INTEGER, claim_id INTEGER,
            turn_number INTEGER
        );
        CREATE INDEX recalled_turns ON recall_entries (turn_number) WHERE turn_number IS NOT NULL;
        CREATE TABLE redescribed (item_key TEXT PRIMARY KEY) WITHOUT ROWID;
        CREATE TRIGGER note_redescribed AFTER UPDATE ON items
        WHEN (old.title, old.author, old.tags) != (new.title, new.author, new.tags) BEGIN
            INSERT INTO redescribed SELECT new.key WHERE EXISTS (SELECT 1 FROM events WHERE item_key = new.key)
            ON CONFLICT DO NOTHING;
        END;

        PRAGMA user_version = 2;
    """)


@migrations()
def m003_discovery(db: Database) -> None:
    db.executescript("""
        CREATE TABLE browser_tasks (
            id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, task TEXT NOT NULL,
            asked_by_user INTEGER NOT NULL, token TEXT NOT NULL, leased_until_s REAL NOT NULL,
            claims INTEGER NOT NULL, result TEXT, queued_s REAL NOT NULL, UNIQUE (source, task)
        );

        CREATE TABLE queries (
            id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, strategy TEXT NOT NULL, key TEXT NOT NULL,
            subject TEXT NOT NULL, origin TEXT NOT NULL, interest TEXT NOT NULL, state TEXT NOT NULL,
            at_s REAL NOT NULL, page INTEGER NOT NULL, found INTEGER NOT NULL, admitted INTEGER NOT NULL
        );
        CREATE INDEX queries_by_source ON queries (source, at_s);
        ALTER TABLE recommendations ADD COLUMN query INTEGER AS (json_extract(route, '$.query'));
        CREATE INDEX recommendations_by_query ON recommendations (query) WHERE query IS NOT NULL;
        CREATE TABLE uploads (
            id INTEGER PRIMARY KEY, item_key TEXT NOT NULL UNIQUE, item TEXT NOT NULL, found_s REAL NOT NULL,
            is_read INTEGER NOT NULL
        );
        UPDATE notes SET note = json_remove(note, '$.runs') WHERE owner LIKE 'producer:%';

        PRAGMA user_version = 3;
    """)


@migrations()
def m004_delivery(db: Database) -> None:
    db.executescript("""
        CREATE TABLE deliveries (
            id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, day TEXT NOT NULL, made_s REAL NOT NULL,
            is_sent INTEGER NOT NULL, score REAL NOT NULL, written TEXT NOT NULL
        );
        CREATE UNIQUE INDEX picks_by_day ON deliveries (day) WHERE kind = 'picks';
        CREATE TABLE delivered (
            recommendation_id INTEGER PRIMARY KEY REFERENCES recommendations ON DELETE CASCADE,
            delivery_id INTEGER NOT NULL REFERENCES deliveries ON DELETE CASCADE
        );
        CREATE INDEX delivered_by_delivery ON delivered (delivery_id);

        PRAGMA user_version = 4;
    """)


@migrations()
def m005_library(db: Database) -> None:
    db.executescript("""
        CREATE TABLE writes (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL,
            digest BLOB NOT NULL, likeness BLOB NOT NULL, item_key TEXT NOT NULL, made_s REAL NOT NULL,
            write TEXT NOT NULL
        );
        CREATE INDEX writes_by_likeness ON writes (likeness);
        CREATE INDEX writes_by_state ON writes (state);
        CREATE INDEX writes_by_item ON writes (item_key);
        CREATE TABLE write_permissions (
            outlet TEXT NOT NULL, account TEXT NOT NULL, action TEXT NOT NULL,
            PRIMARY KEY (outlet, account, action)
        ) WITHOUT ROWID;

        CREATE TABLE sync_tasks (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, syncs TEXT NOT NULL
        );
        CREATE TABLE syncs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, position INTEGER UNIQUE REFERENCES saved ON DELETE SET NULL,
            item_key TEXT NOT NULL REFERENCES items ON DELETE CASCADE, platform TEXT NOT NULL,
            task_id TEXT NOT NULL, status TEXT NOT NULL, sync TEXT NOT NULL
        );
        CREATE INDEX syncs_by_item ON syncs (item_key);
        CREATE INDEX syncs_by_status ON syncs (status, platform);

        CREATE TABLE archives (
            id INTEGER PRIMARY KEY AUTOINCREMENT, position INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
            url TEXT NOT NULL UNIQUE, status TEXT NOT NULL, added_s REAL NOT NULL, archived_s REAL,
            title TEXT NOT NULL, topic TEXT NOT NULL, summary TEXT NOT NULL, task TEXT NOT NULL, body TEXT NOT NULL
        );
        CREATE INDEX archives_by_event ON archives (position);
        CREATE INDEX archives_by_status ON archives (status, archived_s);
        CREATE TABLE discarded_archives (folder TEXT PRIMARY KEY) WITHOUT ROWID;
        CREATE TRIGGER archive_discarded AFTER DELETE ON archives
        WHEN json_extract(old.task, '$.folder') IS NOT NULL BEGIN
            INSERT OR IGNORE INTO discarded_archives VALUES (json_extract(old.task, '$.folder'));
        END;

        CREATE TABLE lessons (
            id INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT NOT NULL UNIQUE, state TEXT NOT NULL,
            at_s REAL NOT NULL, lesson TEXT NOT NULL
        );
        CREATE TABLE shared (uri TEXT PRIMARY KEY, state TEXT NOT NULL, copy TEXT NOT NULL) WITHOUT ROWID;

        DROP TABLE recall_entries;
        INSERT INTO recall_words (recall_words) VALUES ('delete-all');
        DELETE FROM notes WHERE owner = 'recall';
        CREATE TABLE recall_entries (
            id INTEGER PRIMARY KEY AUTOINCREMENT, digest INTEGER NOT NULL UNIQUE, position INTEGER, claim_id INTEGER,
            turn_number INTEGER, archive_id INTEGER REFERENCES archives ON DELETE CASCADE,
            kind TEXT NOT NULL DEFAULT 'event', from_s REAL NOT NULL DEFAULT 0, is_cut INTEGER NOT NULL DEFAULT 0
        );
        CREATE INDEX recalled_turns ON recall_entries (turn_number) WHERE turn_number IS NOT NULL;
        CREATE INDEX recalled_archives ON recall_entries (archive_id) WHERE archive_id IS NOT NULL;
        CREATE TABLE recall_pieces (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            entry_id INTEGER NOT NULL REFERENCES recall_entries ON DELETE CASCADE, digest INTEGER NOT NULL,
            text TEXT NOT NULL
        );
        CREATE INDEX pieces_by_entry ON recall_pieces (entry_id);
        CREATE INDEX pieces_by_digest ON recall_pieces (digest, entry_id);
        CREATE TABLE recall_vectors (
            id INTEGER PRIMARY KEY AUTOINCREMENT, digest INTEGER NOT NULL, model TEXT NOT NULL,
            width INTEGER NOT NULL, vector BLOB NOT NULL, UNIQUE (digest, model, width)
        );
        CREATE TRIGGER unindex_changed_archive AFTER UPDATE ON archives
        WHEN (old.status, old.archived_s, old.title, old.topic, old.summary)
            IS NOT (new.status, new.archived_s, new.title, new.topic, new.summary) BEGIN
            DELETE FROM recall_entries WHERE archive_id = new.id;
        END;

        PRAGMA user_version = 5;
    """)


@migrations()
def m006_chat_channels(db: Database) -> None:
    db.executescript("""
        CREATE TABLE inbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT NOT NULL, message_id TEXT NOT NULL,
            stage TEXT NOT NULL, at_s REAL NOT NULL, message TEXT NOT NULL, UNIQUE (channel, message_id)
        );
        CREATE INDEX unanswered ON inbox (channel) WHERE stage != 'answered';
        CREATE TABLE outbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT NOT NULL, key TEXT NOT NULL, stage TEXT NOT NULL,
            at_s REAL NOT NULL, turn INTEGER NOT NULL, letter TEXT NOT NULL
        );
        CREATE INDEX letters_by_key ON outbox (channel, key);

        PRAGMA user_version = 6;
    """)
