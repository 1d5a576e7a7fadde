import { withRawField } from '../../kernel/raw-json.js';
import { formatTime } from '../../kernel/time.js';
import type { AccountEvent } from './account-event.js';

/** JSON that `parseEvent` reads as this event. */
export function eventJson({ occurredAtMs, metadata, sequence, ...event }: AccountEvent): string {
  const fields = {
    ...event,
    sequence: sequence ?? 'none',
    occurredAt: occurredAtMs === null ? null : formatTime(occurredAtMs),
  };
  const json = JSON.stringify(fields, (_, value: unknown) =>
    typeof value === 'bigint' ? value.toString() : (value ?? undefined),
  );
  return metadata === null ? json : withRawField(json, 'metadata', metadata);
}
