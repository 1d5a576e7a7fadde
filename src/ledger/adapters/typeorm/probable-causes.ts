import type { Database } from '../../../platform/postgres/database.js';
import { HAS_ONLY_KEY } from '../../../platform/quarantine/quarantined-record-row.js';
import type { AccountState } from '../../domain/account.js';
import type { Cause } from '../../application/ledger-queries.js';

const CANDIDATES = 20;
const SEARCHED_BYTES = 16 * 1024;

/**
 * For each gap, an open invalid record that names the account or, being unreadable, has it as its key: one whose text
 * shows the missing number, or else the latest that shows none.
 */
export async function probableCauses(
  database: Database,
  topic: string,
  gaps: readonly AccountState[],
): Promise<(Cause | null)[]> {
  const candidates = (which: string): string => `(
    SELECT id, reason, detail, value FROM quarantined_records
    WHERE ${which} AND source_topic = $1 AND resolution IS NULL AND reason = 'invalid' ORDER BY id + 0 DESC LIMIT ${CANDIDATES}
  )`;
  const rows = await database.query<Cause | { id: null }>(
    `SELECT cause.* FROM unnest($2::text[], $3::text[]) WITH ORDINALITY AS gap (account, missing)
     LEFT JOIN LATERAL (
       SELECT id, reason, detail
       FROM (${candidates('subject_id = account')} UNION ALL ${candidates(`${HAS_ONLY_KEY} AND key = convert_to(account, 'UTF8')`)}) AS near,
         substring(encode(substring(value FOR ${SEARCHED_BYTES}), 'escape') FROM '"sequence"\\s*:\\s*"?(\\d+|none)') AS shown
       WHERE shown IS NULL OR shown = missing ORDER BY shown NULLS LAST, id DESC LIMIT 1
     ) AS cause ON true ORDER BY ordinality`,
    [topic, gaps.map(({ accountId }) => accountId), gaps.map(({ sequence }) => sequence + 1)],
  );
  return rows.map((row) => (row.id === null ? null : row));
}
