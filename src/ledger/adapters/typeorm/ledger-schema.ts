import type { Schema } from '../../../platform/postgres/database.js';
import { sqlMigration } from '../../../platform/postgres/sql-migration.js';
import { BusyAccountsRow } from './busy-board.js';
import { RepairRow } from './repair-rows.js';
import { AccountRow, CheckpointRow, EntryRow, OpenHoldRow, ParkedRow } from './rows.js';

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

const NEW_EVENT_COLUMNS = `
  ADD reverses bigint, ADD expected_balance_minor bigint, ADD final boolean,
  ADD hold_id text COLLATE "C", ADD reverses_event_id text COLLATE "C"`;

// The required columns end with no default, so an instance that knows nothing of holds can no longer write.
// A generated column fills change_minor in one rewrite of the table, where an update would double its size.
const ADD_HOLDS_AND_HISTORY = `
  ALTER TABLE accounts
    ADD overdraft_minor bigint NOT NULL DEFAULT 0, ADD entry_count bigint NOT NULL DEFAULT 0,
    ADD opened_sequence bigint, ADD frozen boolean NOT NULL DEFAULT false,
    ADD held_minor numeric NOT NULL DEFAULT 0, ADD drift_minor numeric NOT NULL DEFAULT 0;
  ALTER TABLE accounts
    ALTER overdraft_minor DROP DEFAULT, ALTER entry_count DROP DEFAULT, ALTER frozen DROP DEFAULT,
    ALTER held_minor DROP DEFAULT, ALTER drift_minor DROP DEFAULT;
  ALTER TABLE parked_events ${NEW_EVENT_COLUMNS};
  ALTER TABLE processed_events
    ADD change_minor bigint NOT NULL GENERATED ALWAYS AS (CASE
      WHEN reason IS NULL AND type = 'credit' THEN amount_minor
      WHEN reason IS NULL AND type = 'debit' THEN -amount_minor ELSE 0 END) STORED,
    ADD reversed_sequence bigint, ADD reversed_ordinal bigint, ADD drift_changed boolean, ${NEW_EVENT_COLUMNS};
  ALTER TABLE processed_events ALTER change_minor DROP EXPRESSION;
  CREATE UNIQUE INDEX processed_events_hold_id ON processed_events (account_id, hold_id)
    WHERE hold_id IS NOT NULL AND type = 'hold' AND reason IS NULL;
  CREATE UNIQUE INDEX processed_events_reversed ON processed_events (account_id, reversed_sequence, reversed_ordinal)
    WHERE reversed_sequence IS NOT NULL;
  CREATE INDEX processed_events_drift ON processed_events (account_id, sequence, ordinal) WHERE drift_changed;

  CREATE TABLE open_holds (
    amount_minor    bigint      NOT NULL,
    remaining_minor bigint      NOT NULL,
    occurred_at     timestamptz NOT NULL,
    account_id      text        COLLATE "C" NOT NULL,
    hold_id         text        COLLATE "C" NOT NULL,
    PRIMARY KEY (account_id, hold_id)
  );
  CREATE INDEX open_holds_age ON open_holds (occurred_at, account_id, hold_id);

  CREATE TABLE checkpoints (
    sequence          bigint NOT NULL,
    ordinal           bigint NOT NULL,
    first_occurred_at timestamptz,
    last_occurred_at  timestamptz,
    first_recorded_at timestamptz,
    last_recorded_at  timestamptz,
    account_id        text   COLLATE "C" NOT NULL,
    total_minor       numeric,
    times             timestamptz[],
    sums              numeric[],
    PRIMARY KEY (account_id, sequence, ordinal)
  );
  ALTER TABLE checkpoints ALTER times SET STORAGE EXTERNAL, ALTER sums SET STORAGE EXTERNAL;
  CREATE INDEX checkpoints_empty ON checkpoints (account_id) WHERE times IS NULL;

  UPDATE accounts SET entry_count = (SELECT count(*) FROM processed_events WHERE account_id = accounts.account_id);
  INSERT INTO checkpoints (account_id, sequence, ordinal)
    SELECT account_id, sequence, ordinal FROM (
      SELECT account_id, sequence, ordinal, row_number() OVER (PARTITION BY account_id ORDER BY sequence, ordinal)
      FROM processed_events
    ) AS counted WHERE row_number % 2048 = 0;
`;

const ADD_REPAIRS = `
  CREATE TABLE repairs (
    position         bigserial,
    requested_at     timestamptz NOT NULL,
    source_offset    bigint      NOT NULL,
    source_partition integer     NOT NULL,
    source_topic     text        NOT NULL,
    id               text        PRIMARY KEY,
    action           text        NOT NULL,
    account_id       text        COLLATE "C",
    aim              text        COLLATE "C" NOT NULL,
    outcome          text        NOT NULL,
    detail           text,
    record           text        NOT NULL
  );
  CREATE INDEX repairs_position ON repairs (position);
  CREATE INDEX repairs_account ON repairs (account_id, position);
  CREATE INDEX repairs_aim ON repairs (aim);
  CREATE INDEX repairs_dismissals ON repairs (requested_at, source_offset)
    WHERE action = 'dismiss_parked' AND outcome = 'applied';

  CREATE TABLE busy_accounts (partition integer PRIMARY KEY, posted_at timestamptz NOT NULL, accounts json NOT NULL);
`;

export const ledgerSchema: Schema = {
  entities: [AccountRow, EntryRow, ParkedRow, OpenHoldRow, CheckpointRow, RepairRow, BusyAccountsRow],
  migrations: [
    sqlMigration('CreateLedgerTables1798761600001', CREATE_TABLES),
    sqlMigration('AddHoldsAndHistory1798934400001', ADD_HOLDS_AND_HISTORY),
    sqlMigration('AddRepairs1799020800003', ADD_REPAIRS),
  ],
};
