import { runCli } from '../support/cli.js';
import { credit, debit, range } from '../support/events.js';
import { TestLedger } from '../support/test-ledger.js';

const TAMPERINGS = {
  balance: ['UPDATE accounts SET balance_minor = 61 WHERE', 'the balance is 61, and should be 60'],
  amount: [
    'UPDATE processed_events SET amount_minor = 99 WHERE sequence = 1 AND',
    'the balance after entry 1 is 100, and should be 99',
  ],
  outcome: [
    "UPDATE processed_events SET reason = 'duplicate_event_id' WHERE sequence = 3 AND",
    'the outcome of entry 3 is duplicate_event_id, and should be insufficient_funds',
  ],
  middle: ['DELETE FROM processed_events WHERE sequence = 3 AND', 'entry 3 is missing'],
  entries: ['DELETE FROM processed_events WHERE', 'the balance is 60, and should be 0'],
  account: ['DELETE FROM accounts WHERE', 'it has events, but no row in accounts'],
  parked: ['DELETE FROM parked_events WHERE', 'the count of parked events is 1, and should be 0'],
  stuck: ['UPDATE parked_events SET sequence = 5 WHERE', 'event 5 is parked, with no gap before it'],
};

test('verify passes a sound ledger, then names each account that was tampered with', async () => {
  const ledger = await TestLedger.create();
  try {
    await ledger.start();
    await ledger.publish([
      ...Object.keys(TAMPERINGS).flatMap((id) => [
        credit(id, 1, 100, { eventId: 'first' }),
        debit(id, 2, 50),
        credit(id, 'unnumbered', 10),
        debit(id, 3, 500),
        credit(id, 4, 100, { eventId: 'first' }),
        credit(id, 9, 1),
      ]),
      ...range(1, 4500).map((sequence) => credit('longer than a page', sequence, 1)),
      credit('only parked', 2, 1),
    ]);
    await ledger.caughtUp();

    expect(await runCli(['verify'], ledger.variables)).toMatchObject({
      code: 0,
      stdout: 'Accounts: 10. Entries: 4540. Accounts that differ: 0.\n',
    });

    for (const [id, [statement]] of Object.entries(TAMPERINGS))
      await ledger.sql(`${statement} account_id = $1`, [id]);
    const { code, stdout } = await runCli(['verify'], ledger.variables);

    expect(code).toBe(1);
    expect(
      stdout
        .split('\n')
        .filter((line) => line.startsWith('"'))
        .sort(),
    ).toEqual(
      Object.entries(TAMPERINGS)
        .map(([id, [, difference]]) => `"${id}": ${difference}`)
        .sort(),
    );
  } finally {
    await ledger.close();
  }
});
