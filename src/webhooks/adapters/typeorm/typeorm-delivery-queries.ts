import type { Database } from '../../../platform/postgres/database.js';
import { idOrder } from '../../../platform/postgres/id-order.js';
import { sizedPage } from '../../../platform/postgres/sized-page.js';
import type { DeliveryFilter, DeliveryQueries, StoredDelivery } from '../../application/delivery-queries.js';
import type { DeliveryRow } from './delivery-row.js';

export class TypeOrmDeliveryQueries implements DeliveryQueries {
  constructor(private readonly database: Database) {}

  /** Hops through the index from each name to the next, where DISTINCT would read every row. */
  async sources(): Promise<string[]> {
    const rows = await this.database.query<{ name: string }>(
      `WITH RECURSIVE names (name) AS (
         SELECT min(source) FROM webhook_deliveries
         UNION ALL SELECT (SELECT min(source) FROM webhook_deliveries WHERE source > name) FROM names WHERE name IS NOT NULL
       ) SELECT name FROM names WHERE name IS NOT NULL`,
    );
    return rows.map(({ name }) => name);
  }

  async page(source: string, filter: DeliveryFilter): Promise<{ items: StoredDelivery[]; more: boolean }> {
    const { id, key, status, correlationId, afterId, newestFirst, limit } = filter;
    const { beyond, order } = idOrder('id', '$6', newestFirst);
    // Few rows match a key or a correlation id. OFFSET keeps the planner from walking the whole source for them.
    const fence = (key ?? correlationId) === undefined ? '' : 'OFFSET 0';
    const { rows, more } = await sizedPage<DeliveryRow>(this.database, {
      from: `(
        SELECT * FROM webhook_deliveries
        WHERE source = $1 AND ($2::bigint IS NULL OR id = $2) AND ($3::text IS NULL OR key = $3)
          AND ($4::text IS NULL OR status = $4) AND ($5::text IS NULL OR correlation_ids @> ARRAY[$5])
          AND ${beyond} ${fence}
      ) AS matching`,
      parameters: [source, id, key, status, correlationId, afterId],
      order,
      bytes: 'length(body) + octet_length(events)',
      limit,
    });
    return { items: rows.map(storedOf), more };
  }
}

function storedOf(row: DeliveryRow): StoredDelivery {
  const { id, source, key, status, cause, events, body } = row;
  return {
    ...{ id, source, key, status, cause, events, body },
    correlationIds: row.correlation_ids,
    headers: JSON.parse(row.headers) as Record<string, string>,
    receivedAtMs: row.received_at.getTime(),
    storedAt: row.stored_at,
    replayedBy: row.replayed_by ?? undefined,
  };
}
