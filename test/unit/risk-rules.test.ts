import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { YamlValue } from '../../src/platform/config/yaml-file.js';
import { readRules } from '../../src/risk/adapters/yaml/rules.js';
import { meetsAll } from '../../src/risk/domain/condition.js';
import { parseRiskEvent, type RiskEvent } from '../../src/risk/domain/risk-event.js';

const folder = mkdtempSync(join(tmpdir(), 'risk-rules-'));
const path = join(folder, 'rules.yaml');
afterAll(() => rmSync(folder, { recursive: true }));

/** The given lines start at line 5. */
function readRule(...lines: string[]) {
  const head = ['lists: { nordic: [NO, SE] }', 'rules:', '  - id: first', '    action: block'];
  writeFileSync(path, [...head, ...lines.map((line) => `    ${line}`)].join('\n'));
  return readRules(YamlValue.read(path))[0]!;
}

test.each([
  [[], 'line 3: item 1 of rules needs when or a window'],
  [['wen: { type: login }'], 'line 5: wen is not one of'],
  [['action: review'], 'line 5: the file is not YAML'],
  [['when: { type: login }', 'shadow: yes'], 'line 6: shadow must be one of true, false'],
  [['when:', '  country: { inList: baltic }'], 'line 6: inList names baltic, which is not under lists'],
  [['when:', '  amountMinor: { above: lots }'], 'line 6: above must be a number'],
  [['when: { country: {} }'], 'line 5: country needs a test'],
  [['count: { above: 1 }'], 'line 5: count needs within'],
  [['count:', '  above: 1', '  within: 90'], 'line 7: within must be a time such as'],
  [['count: { above: 1, within: 401d }'], 'line 5: within must be at most 400d'],
  [['sum: { within: 1h, aboveMinor: {} }'], 'line 5: aboveMinor needs a limit for each currency'],
  [['sum: { within: 1h, aboveMinor: { USD: 1.5 } }'], 'line 5: USD must be a whole number'],
  [['notPrecededBy: { within: 1h }'], 'line 5: notPrecededBy needs where'],
  [['count: { above: 1, within: 1m }', 'sum: {}'], 'line 6: sum and count cannot be in one rule'],
])('a faulty file names its line: %j', (lines, message) => {
  expect(() => readRule(...lines)).toThrow(`${path}, ${message}`);
});

test('a repeated id names its line', () => {
  writeFileSync(path, `rules:\n${'  - { id: twice, action: block, when: { type: a } }\n'.repeat(2)}`);
  expect(() => readRules(YamlValue.read(path))).toThrow('line 3: item 2 of rules repeats the id twice');
});

test.each([
  ['type: PAYMENT', '"country":"NO"', true],
  ['country: { inList: nordic }', '"country":"NO"', true],
  ['country: { inList: nordic }', '"country":"no"', false],
  ['country: { notInList: nordic }', '"country":"BR"', true],
  ['country: { notInList: nordic }', '"country":null', false],
  ['country: { present: false }', '"country":""', true],
  ['device.rooted: true', '"device":{"rooted":true}', true],
  ['score: { atLeast: 0.5, below: 0.9 }', '"score":0.5', true],
  ['score: { atLeast: 0.5, below: 0.9 }', '"score":0.9', false],
  ['score: { below: 1 }', '"score":"low"', false],
  ['amountMinor: { above: 9007199254740992 }', '"amountMinor":9007199254740993', true],
])('when { %s } on %s is %s', (condition, field, expected) => {
  const event = parseRiskEvent(Buffer.from(`{"userId":"u","type":"Payment",${field}}`), 0) as RiskEvent;
  expect(meetsAll(event, readRule(`when: { ${condition} }`).when)).toBe(expected);
});
