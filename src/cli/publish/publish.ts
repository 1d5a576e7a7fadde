import { pipeline } from 'node:stream/promises';
import { SingleBar } from 'cli-progress';
import { type Currencies, knownCurrencies } from '../../kernel/currencies.js';
import { childSources } from '../../kernel/json-source.js';
import type { Environment } from '../../platform/config/load-settings.js';
import { ignoring } from '../../platform/local-stack/files.js';
import { ApiClient, clientEnvironment } from '../api-client.js';
import { checkFile } from './check.js';
import { openInput, textOf } from './input.js';
import type { PublishOptions } from './options.js';
import { Outbox, type Request } from './outbox.js';
import { openScratchFile } from './scratch-file.js';
import { Sender } from './send.js';
import { describeSummary, summarize, type Summary } from './summary.js';

/** Enough that the server has a request to read while others wait for Kafka. */
const LANES = 4;

export async function publish(path: string, options: PublishOptions): Promise<void> {
  const variables = clientEnvironment();
  const client = options.dryRun ? undefined : ApiClient.from(variables);
  const currencies = await currenciesOf(variables);
  const input = await openInput(path);
  const scratch = client || options.print ? await openScratchFile() : undefined;
  const outbox = scratch && new Outbox(scratch, client ? LANES : 1);
  // It draws only on a terminal.
  const bar = new SingleBar({ format: '{step} {bar} {percentage}%', clearOnComplete: true, linewrap: true });
  let summary: Summary;
  try {
    bar.start((await input.stat()).size, 0, { step: 'Checking' });
    const text = await textOf(input, options.encoding, (bytes) => bar.update(bytes));
    const check = await checkFile(text, options, currencies, outbox);
    bar.stop();

    const lanes = (check.faultCount === 0 && outbox?.seal()) || [];
    const sender = client && new Sender(client, options.wait ?? false, (events) => bar.update(events));
    if (sender) bar.start(check.events, 0, { step: 'Publishing' });
    await (sender ? sender.send(lanes) : print(lanes));
    summary = summarize(check, currencies, !client, sender);
  } finally {
    bar.stop();
    await Promise.all([input.close(), scratch?.close()]);
  }
  report(summary, options);
}

async function currenciesOf({ EXTRA_CURRENCIES }: Environment): Promise<Currencies> {
  if (!EXTRA_CURRENCIES) return knownCurrencies();
  // The service's own reading of the setting, which is slow to load.
  const { loadSettings } = await import('../../platform/config/load-settings.js');
  return knownCurrencies(loadSettings({ EXTRA_CURRENCIES }).EXTRA_CURRENCIES);
}

async function print(lanes: readonly AsyncIterable<Request>[]): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for (const requests of lanes) {
      for await (const { body } of requests)
        yield `${childSources(body.toString().replace(/\n\s*/g, '')).join('\n')}\n`;
    }
  }
  await pipeline(lines, process.stdout, { end: false }).catch(ignoring('EPIPE'));
}

function report(summary: Summary, { json, print }: PublishOptions): void {
  const failed = summary.faultCount > 0 || summary.error !== null;
  if (failed) process.exitCode = 1;
  const stream = print || (failed && !json) ? process.stderr : process.stdout;
  stream.write(`${json ? JSON.stringify(summary) : describeSummary(summary)}\n`);
}
