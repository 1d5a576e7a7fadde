import type { Schema } from '../../../platform/postgres/database.js';
import { sqlMigration } from '../../../platform/postgres/sql-migration.js';
import { DeliveryRow } from './delivery-row.js';

const CREATE_DELIVERIES = `
  CREATE TABLE webhook_deliveries (
    id              bigserial,
    received_at     timestamptz NOT NULL,
    stored_at       timestamptz NOT NULL DEFAULT now(),
    source          text        COLLATE "C",
    key             text        COLLATE "C" NOT NULL,
    variant         text        COLLATE "C" NOT NULL,
    digest          text        NOT NULL,
    status          text        COLLATE "C" NOT NULL,
    cause           text,
    correlation_ids text[]      COLLATE "C" NOT NULL,
    replayed_by     text,
    headers         text        NOT NULL,
    events          text        NOT NULL,
    body            bytea       NOT NULL,
    PRIMARY KEY (source, id)
  );
  CREATE UNIQUE INDEX webhook_deliveries_key ON webhook_deliveries (source, key, variant);
  CREATE INDEX webhook_deliveries_status ON webhook_deliveries (source, status, id);
  CREATE INDEX webhook_deliveries_correlation ON webhook_deliveries USING gin (correlation_ids);
`;

export const webhooksSchema: Schema = {
  entities: [DeliveryRow],
  migrations: [sqlMigration('CreateWebhookDeliveries1799020800000', CREATE_DELIVERIES)],
};
