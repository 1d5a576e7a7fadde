import type { Settings } from '../../../platform/config/settings.js';
import { type Stream, STREAMS, subscriptionTo } from '../../../platform/config/streams.js';
import { cursorOf, isRowId, keyAfter, type Page, PageQuery } from '../../../platform/http/paging.js';
import { ChoiceParameter, IdParameter } from '../../../platform/http/parameters.js';
import type { Quarantine } from '../../../platform/quarantine/quarantine.js';
import type { QuarantinedRecordRow } from '../../../platform/quarantine/quarantined-record-row.js';
import { REFUSAL_REASONS } from '../../domain/account.js';

export const QUARANTINE_REASONS = ['invalid', ...REFUSAL_REASONS];

export class QuarantineFilter extends PageQuery {
  @ChoiceParameter(STREAMS, 'Whose records; those of accounts unless given.') stream: Stream = 'accounts';
  @IdParameter('Only records that name this account or, in the risk stream, this user.') accountId?: string;
  @ChoiceParameter(QUARANTINE_REASONS, 'Only records that were quarantined for this.') reason?: string;
}

export async function quarantinePage(
  quarantine: Quarantine,
  settings: Settings,
  filter: QuarantineFilter,
  status: 'open' | 'resolved',
): Promise<Page<QuarantinedRecordRow>> {
  const { rows, more } = await quarantine.page(subscriptionTo(filter.stream, settings).topic, {
    afterId: keyAfter(filter, isRowId),
    subjectId: filter.accountId ?? null,
    reason: filter.reason ?? null,
    isResolved: status === 'resolved',
    limit: filter.limit,
  });
  return { items: rows, next: more ? cursorOf(String(rows.at(-1)?.id)) : null };
}
