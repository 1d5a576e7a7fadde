import cases from '../support/cases.json';
import type { Instance } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';

function bytesOf(record: any): Buffer | null {
  if (record === null) return null;
  if (record.$base64) return Buffer.from(record.$base64, 'base64');
  return Buffer.from(record.$text ?? JSON.stringify(record));
}

async function stateOf(instance: Instance, expected: any) {
  const { gap, ...balance } = await instance.balance(expected.accountId);
  const entries = (await instance.entries(expected.accountId)).map((entry) => entry.reason ?? entry.outcome);
  return { ...balance, missingSequence: gap?.missingSequence ?? null, entries };
}

describe.each(['Kafka in one batch', 'Kafka one by one', 'REST'])(
  'the worked examples, through %s',
  (way) => {
    let ledger: TestLedger;
    let instance: Instance;

    beforeAll(async () => {
      ledger = await TestLedger.create();
      instance = await ledger.start();
    });
    afterAll(() => ledger.close());

    /** Gives the refusals that happen before Kafka. */
    async function deliver(values: (Buffer | null)[]) {
      const refusals: string[] = [];
      if (way === 'Kafka in one batch') {
        await ledger.send(values.map((value) => ({ value, partition: 0 })));
      } else {
        for (const value of values) {
          if (way === 'REST') {
            const { status } = await instance.post('/v1/events?waitMs=30000', value ?? '');
            if (status !== 200) refusals.push(status === 400 ? 'invalid' : `status ${status}`);
          } else {
            await ledger.send([{ value, partition: 0 }]);
            await ledger.caughtUp();
          }
        }
      }
      await ledger.caughtUp();
      return refusals;
    }

    test.each(cases)('$name', async ({ records, expect: { quarantined, ...expected } }) => {
      const before = (await instance.list('/v1/quarantine')).length;

      const refusals = await deliver(records.map(bytesOf));

      expect(await stateOf(instance, expected)).toMatchObject(expected);
      const reasons = (await instance.list('/v1/quarantine')).slice(before).map(({ reason }) => reason);
      const isRefused = (reason: string) => way === 'REST' && reason === 'invalid';
      expect(refusals).toEqual(quarantined.filter(isRefused));
      expect(reasons).toEqual(quarantined.filter((reason) => !isRefused(reason)));
    });
  },
);
