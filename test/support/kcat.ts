import { run } from '../../src/platform/local-stack/child-process.js';
import { findOrInstallProgram } from '../../src/platform/local-stack/programs.js';
import type { TestLedger } from './test-ledger.js';

/** librdkafka's command-line client. */
export function kcatProgram() {
  return findOrInstallProgram({
    name: 'kcat',
    condaPackage: 'kafkacat',
    advice: 'The tests need kcat (apt install kcat, or brew install kcat), or micromamba to install it.',
  });
}

/** Writes events through librdkafka, keyed by account. With a `transactional.id` they are one transaction. */
export async function publishWithKcat(
  ledger: TestLedger,
  events: { accountId: string }[],
  settings: Record<string, string> = {},
) {
  const properties = Object.entries(settings).flatMap(([name, value]) => ['-X', `${name}=${value}`]);
  const args = ['-P', '-b', ledger.servers.kafkaBrokers, '-t', ledger.topic, '-K', '\t', ...properties];
  const input = events.map((event) => `${event.accountId}\t${JSON.stringify(event)}\n`).join('');
  await run({ program: await kcatProgram(), args }, { input });
}
