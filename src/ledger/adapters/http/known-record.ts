import { isRowId } from '../../../platform/http/paging.js';
import { Problem } from '../../../platform/http/problem.js';
import type { Quarantine } from '../../../platform/quarantine/quarantine.js';
import type { QuarantinedRecordRow } from '../../../platform/quarantine/quarantined-record-row.js';

export const UNKNOWN_RECORD = 'No such record.';

export async function knownRecord(quarantine: Quarantine, id: string): Promise<QuarantinedRecordRow> {
  const row = isRowId(id) ? await quarantine.withId(id) : null;
  if (!row) throw new Problem(404, 'record_not_found', 'The quarantine has no such record.');
  return row;
}
