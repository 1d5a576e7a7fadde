import { execFileSync } from 'node:child_process';

const RECORD_BYTES = 20_000;

/** In a process of its own, where garbage can be collected on demand. */
const MEASURE = `
  import { fieldOf, parseRiskEvent } from './dist/risk/domain/risk-event.js';
  const used = () => (gc(), process.memoryUsage().heapUsed);
  const before = used();
  const kept = Array.from({ length: 1000 }, (_, n) => {
    const id = 10n ** 18n + BigInt(n);
    const json = '{"type":"login","userId":' + id + ',"device":' + id + ',"note":"' + 'x'.repeat(${RECORD_BYTES}) + '"}';
    const event = parseRiskEvent(Buffer.from(json), 0);
    return [event.userId, fieldOf(event, 'device')];
  });
  console.log(JSON.stringify({ bytesEach: (used() - before) / kept.length, last: kept.at(-1) }));`;

test('a long number that the cache keeps does not keep its record alive', () => {
  const output = execFileSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', MEASURE]);
  const { bytesEach, last } = JSON.parse(String(output));
  expect(last).toEqual(['1000000000000000999', '1000000000000000999']);
  expect(bytesEach).toBeLessThan(RECORD_BYTES / 10);
});
