import { readFileSync } from 'node:fs';
import { runCli } from '../support/cli.js';
import { capture, credit, hold, plain } from '../support/events.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

// A database as version 0.1.0 wrote it, and what that version's API answered.
const stored = (name: string, topic: string) =>
  readFileSync(`test/support/version-0.1.0/${name}`, 'utf8').replaceAll('bank.account-events', topic);

const ADD_LONG_ACCOUNT = `
  INSERT INTO accounts VALUES (5000, 5000, 0, 0, NULL, false, 'long', 'BRL');
  INSERT INTO processed_events
    SELECT n, 0, 1, n, to_timestamp(n), now(), n, 0, true, false, 'long', NULL, NULL, 'credit', 'BRL', 'old'
    FROM generate_series(1, 5000) AS n`;

test('a database of version 0.1.0 opens whole, and takes the new events', async () => {
  const ledger = await TestLedger.create();
  try {
    await ledger.sql(stored('database.sql', ledger.topic));
    await ledger.sql(ADD_LONG_ACCOUNT);

    const instance = await ledger.start();

    for (const [path, answer] of Object.entries(JSON.parse(stored('answers.json', ledger.topic)))) {
      expect({ [path]: await instance.get(path) }).toMatchObject({ [path]: answer });
    }
    await eventually(
      async () => (await ledger.sql('SELECT FROM checkpoints WHERE times IS NOT NULL')).length === 2,
    );
    expect(await instance.get('/v1/accounts/long/balance?at=3000')).toMatchObject({ balanceMinor: '3000' });

    await ledger.publish([
      credit('a', 1, 1000, { eventId: 'first' }),
      plain('a', 6, 'reversal', { reverses: 2 }),
      hold('a', 7, 50, { holdId: 'h' }),
      capture('a', 8, 20, { holdId: 'h' }),
    ]);

    expect(await instance.balance('a', 9)).toMatchObject({
      balanceMinor: '994',
      gap: null,
      quarantinedEvents: 2,
    });
    expect((await instance.get('/v1/accounts/a/statement')).closingBalanceMinor).toBe('994');
    expect(await runCli(['verify'], ledger.variables)).toMatchObject({ code: 0 });
  } finally {
    await ledger.close();
  }
});
