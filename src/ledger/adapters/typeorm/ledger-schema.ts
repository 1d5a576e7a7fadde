import type { Schema } from '../../../platform/postgres/database.js';
import { sqlMigration } from '../../../platform/postgres/sql-migration.js';
import { AccountRow, EntryRow, ParkedRow } from './rows.js';

// Fixed-width columns come first, to waste no bytes on alignment. Half of each page of accounts is left
// free, so that a batch can update every row in it without touching an index.
const CREATE_TABLES = `
  CREATE TABLE accounts (
    balance_minor bigint      NOT NULL,
    sequence      bigint      NOT NULL,
    ordinal       bigint      NOT NULL,
    parked_events bigint      NOT NULL,
    gap_since     timestamptz,
    draining      boolean     NOT NULL,
    account_id    text        COLLATE "C" PRIMARY KEY,
    currency      text
  ) WITH (fillfactor = 50);
  CREATE INDEX accounts_with_gaps ON accounts (account_id) WHERE gap_since IS NOT NULL;
  CREATE INDEX accounts_draining ON accounts (account_id) WHERE draining;

  CREATE TABLE processed_events (
    sequence            bigint      NOT NULL,
    ordinal             bigint      NOT NULL,
    amount_minor        bigint,
    balance_after_minor bigint      NOT NULL,
    occurred_at         timestamptz NOT NULL,
    recorded_at         timestamptz NOT NULL DEFAULT now(),
    source_offset       bigint      NOT NULL,
    source_partition    integer     NOT NULL,
    occurred_at_sent    boolean     NOT NULL,
    force               boolean     NOT NULL,
    account_id          text        COLLATE "C" NOT NULL,
    event_id            text        COLLATE "C",
    reason              text,
    type                text        NOT NULL,
    currency            text,
    source_topic        text        NOT NULL,
    reference           text,
    metadata            text,
    PRIMARY KEY (account_id, sequence, ordinal)
  );
  CREATE UNIQUE INDEX processed_events_event_id ON processed_events (account_id, event_id)
    WHERE event_id IS NOT NULL AND reason IS DISTINCT FROM 'duplicate_event_id';

  CREATE TABLE parked_events (
    sequence         bigint      NOT NULL,
    amount_minor     bigint,
    occurred_at      timestamptz NOT NULL,
    source_offset    bigint      NOT NULL,
    source_partition integer     NOT NULL,
    occurred_at_sent boolean     NOT NULL,
    force            boolean     NOT NULL,
    account_id       text        COLLATE "C" NOT NULL,
    event_id         text        COLLATE "C",
    type             text        NOT NULL,
    currency         text,
    source_topic     text        NOT NULL,
    reference        text,
    metadata         text,
    PRIMARY KEY (account_id, sequence)
  );
  CREATE INDEX parked_events_event_id ON parked_events (account_id, event_id) WHERE event_id IS NOT NULL;
`;

export const ledgerSchema: Schema = {
  entities: [AccountRow, EntryRow, ParkedRow],
  migrations: [sqlMigration('CreateLedgerTables1798761600001', CREATE_TABLES)],
};
