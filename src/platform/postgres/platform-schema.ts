import { LostRangeRow, PositionRow } from '../kafka/position-rows.js';
import { OutboxRow } from '../outbox/outbox-row.js';
import { QuarantinedRecordRow } from '../quarantine/quarantined-record-row.js';
import type { Schema } from './database.js';
import { sqlMigration } from './sql-migration.js';

const CREATE_TABLES = `
  CREATE TABLE partition_positions (
    group_id    text    NOT NULL,
    topic       text    NOT NULL,
    partition   integer NOT NULL,
    next_offset bigint  NOT NULL,
    fingerprint text    NOT NULL,
    PRIMARY KEY (group_id, topic, partition)
  );

  CREATE TABLE lost_ranges (
    group_id     text        NOT NULL,
    topic        text        NOT NULL,
    partition    integer     NOT NULL,
    first_offset bigint      NOT NULL,
    last_offset  bigint      NOT NULL,
    noticed_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (group_id, topic, partition, first_offset)
  );

  CREATE TABLE quarantined_records (
    id               bigserial   PRIMARY KEY,
    source_topic     text        NOT NULL,
    source_partition integer     NOT NULL,
    source_offset    bigint      NOT NULL,
    digest           bytea       NOT NULL,
    reason           text        NOT NULL,
    detail           text        NOT NULL,
    subject_id       text        COLLATE "C",
    record_time      timestamptz NOT NULL,
    key              bytea,
    value            bytea,
    quarantined_at   timestamptz NOT NULL DEFAULT now()
  );
  CREATE UNIQUE INDEX quarantined_records_source
    ON quarantined_records (source_topic, source_partition, source_offset, digest);
  CREATE INDEX quarantined_records_subject ON quarantined_records (subject_id, source_topic);
`;

// Rows live for a moment, so compressing them would only cost time.
const CREATE_OUTBOX = `
  CREATE TABLE outbox (id bigserial, channel text, records text NOT NULL, PRIMARY KEY (channel, id));
  ALTER TABLE outbox ALTER records SET STORAGE EXTERNAL;
`;

const TAG_OUTBOX_ROWS = `
  ALTER TABLE outbox ADD tag uuid;
  -- LZ4 takes less time than writing what it saves. The default method takes more, so without LZ4 nothing is compressed.
  DO $$ BEGIN
    IF EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)) THEN
      EXECUTE 'ALTER TABLE outbox ALTER records SET STORAGE EXTENDED, ALTER records SET COMPRESSION lz4';
    END IF;
  END $$;
`;

const ADD_RESOLUTIONS = `
  ALTER TABLE quarantined_records ADD resolution text;
  CREATE INDEX quarantined_records_open ON quarantined_records (source_topic, id) WHERE resolution IS NULL;
  CREATE INDEX quarantined_records_key ON quarantined_records (key) WHERE subject_id IS NULL AND length(key) <= 512;
`;

export const platformSchema: Schema = {
  entities: [PositionRow, LostRangeRow, QuarantinedRecordRow, OutboxRow],
  migrations: [
    sqlMigration('CreatePlatformTables1798761600000', CREATE_TABLES),
    sqlMigration('CreateOutbox1798934400000', CREATE_OUTBOX),
    sqlMigration('AddResolutions1799020800002', ADD_RESOLUTIONS),
    sqlMigration('TagOutboxRows1799020800004', TAG_OUTBOX_ROWS),
  ],
};
