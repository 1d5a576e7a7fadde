// Writes the JSON Schemas from what the OpenAPI document is made of: node schemas/generate.js [FOLDER]
import 'reflect-metadata';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { argv } from 'node:process';
import { generateSchema } from '@nestjs/swagger';
import { format, resolveConfig } from 'prettier';
import { EntryView } from '../dist/ledger/adapters/http/entry-view.js';
import { EVENT_SCHEMA } from '../dist/ledger/adapters/http/event-schema.js';
import { DecisionView } from '../dist/risk/adapters/http/decision-view.js';
import { RISK_EVENT_SCHEMA } from '../dist/risk/adapters/http/risk-event-schema.js';

/** OpenAPI 3.0 has words of its own for null and for examples, and keeps shared parts elsewhere. */
function toJsonSchema(schema, components = {}) {
  const text = JSON.stringify(schema, (_, node) => {
    if (node === null || typeof node !== 'object' || Array.isArray(node)) return node;
    const { nullable, example, ...rest } = node.$ref ? components[node.$ref.split('/').at(-1)] : node;
    return {
      ...rest,
      ...(nullable && { type: [rest.type, 'null'] }),
      ...(example && { examples: [example] }),
    };
  });
  return { $schema: 'http://json-schema.org/draft-07/schema#', ...JSON.parse(text) };
}

function ofView(title, view) {
  const { schema, schemas } = generateSchema(view);
  return toJsonSchema({ title, ...schema }, schemas);
}

const published = {
  'account-event': toJsonSchema(EVENT_SCHEMA),
  entry: ofView('Entry', EntryView),
  'risk-event': toJsonSchema(RISK_EVENT_SCHEMA),
  'risk-decision': ofView('Risk decision', DecisionView),
};

const style = { ...(await resolveConfig(import.meta.filename)), parser: 'json' };
for (const [name, schema] of Object.entries(published)) {
  const file = join(argv[2] ?? import.meta.dirname, `${name}.schema.json`);
  await writeFile(file, await format(JSON.stringify(schema), style));
}
