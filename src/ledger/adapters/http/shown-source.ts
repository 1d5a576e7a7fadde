import { JsonFields } from '../../../kernel/json-fields.js';
import type { Source } from '../../../kernel/records.js';
import { optional, wholeForms } from '../../../platform/http/field-schemas.js';

const MAX_TOPIC_LENGTH = 249;
const MAX_PARTITION = 2n ** 31n - 1n;
const MAX_OFFSET = 2n ** 63n - 1n;

export const SHOWN_SOURCE = optional({
  type: 'object',
  description: 'The `source` of the parked event that is meant. No other event is then dismissed.',
  required: ['topic', 'partition', 'offset'],
  properties: {
    topic: { type: 'string', maxLength: MAX_TOPIC_LENGTH, pattern: '^[^\\x00]*$' },
    partition: { anyOf: wholeForms(0n, MAX_PARTITION) },
    offset: { anyOf: wholeForms(0n, MAX_OFFSET) },
  },
});

export function readShownSource(body: JsonFields): Source | null {
  if (body.values.source == null) return null;
  const fields = JsonFields.of(Buffer.from(body.root.at(['source'])?.source ?? ''));
  if (typeof fields === 'string') return body.reject('source', 'must be a JSON object');
  for (const field of ['topic', 'partition', 'offset']) fields.require(field);
  const topic = fields.text('topic', MAX_TOPIC_LENGTH);
  const partition = fields.integer('partition', 0n, MAX_PARTITION, 'a whole number from 0');
  const offset = fields.integer('offset', 0n, MAX_OFFSET, 'a whole number from 0');
  for (const { field, message } of fields.faults) body.reject(`source.${String(field)}`, message);
  if (topic === null || partition === null || offset === null) return null;
  return { topic, partition: Number(partition), offset };
}
