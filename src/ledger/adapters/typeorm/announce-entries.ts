import type { QueryRunner } from 'typeorm';
import type { OutboxChannel } from '../../../platform/outbox/outbox-channel.js';
import type { OutboxRecord } from '../../../platform/outbox/packed-records.js';
import { entryJson } from '../../application/entry-json.js';
import type { AccountChange } from '../../domain/account.js';

/** Call it with the accounts locked: that is what puts each one's announcements in order. */
export async function announceEntries(
  runner: QueryRunner,
  channel: OutboxChannel,
  changes: readonly AccountChange[],
): Promise<void> {
  if (changes.every(({ newEntries }) => newEntries.length === 0)) return;
  const [{ now }] = await runner.manager.query<[{ now: Date }]>('SELECT now()');
  await channel.enqueue(runner, announcements(changes, now.toISOString()));
}

function* announcements(changes: readonly AccountChange[], recordedAt: string): Generator<OutboxRecord> {
  for (const { state, newEntries } of changes) {
    for (const entry of newEntries) yield { key: state.accountId, json: entryJson(entry, recordedAt) };
  }
}
