import type { Schema } from '../../../platform/postgres/database.js';
import { sqlMigration } from '../../../platform/postgres/sql-migration.js';
import { DecisionRow, UserRow, WindowEventRow } from './rows.js';

const CREATE_TABLES = `
  CREATE TABLE risk_users (
    stamp          bigint NOT NULL,
    previous_stamp bigint,
    user_id        text   COLLATE "C" PRIMARY KEY
  ) WITH (fillfactor = 70);

  CREATE TABLE risk_window_events (
    timestamp_ms bigint,
    stored_at    timestamptz NOT NULL DEFAULT now(),
    user_id      text        COLLATE "C",
    identity     text        COLLATE "C",
    record       bytea       NOT NULL,
    PRIMARY KEY (user_id, timestamp_ms, identity)
  );
  CREATE INDEX risk_window_events_age ON risk_window_events (stored_at);

  CREATE TABLE risk_decisions (
    id               bigserial,
    timestamp_ms     bigint      NOT NULL,
    amount_minor     bigint,
    stored_at        timestamptz NOT NULL DEFAULT now(),
    decided_at       timestamptz NOT NULL,
    keeper           bigint,
    source_offset    bigint      NOT NULL,
    source_partition integer     NOT NULL,
    user_id          text        COLLATE "C",
    identity         text        COLLATE "C",
    type             text        NOT NULL,
    currency         text,
    verdict          text,
    hits             text        NOT NULL,
    rules_version    text        NOT NULL,
    source_topic     text        NOT NULL,
    PRIMARY KEY (user_id, identity)
  );
  CREATE INDEX risk_decisions_of_user ON risk_decisions (user_id, id);
  CREATE INDEX risk_decisions_flagged ON risk_decisions (verdict, id) WHERE verdict <> 'allow';
  CREATE INDEX risk_decisions_waiting ON risk_decisions (stored_at) WHERE verdict IS NULL;
`;

export const riskSchema: Schema = {
  entities: [UserRow, WindowEventRow, DecisionRow],
  migrations: [sqlMigration('CreateRiskTables1799020800001', CREATE_TABLES)],
};
