import { holdLock } from '../support/database-tools.js';
import { AnnouncementAudit } from './checker/announcement-audit.js';
import { Checker } from './checker/checker.js';
import { type FindingKind, NO_FINDINGS } from './checker/findings.js';
import type { Patch } from './rig/build-copy.js';
import { partitionsOf } from './rig/fleet.js';
import type { TopicRecord } from './rig/kafka-cluster.js';
import { Rig } from './rig/rig.js';
import { Servers } from './rig/servers.js';

const SHAPE = { seed: 1, events: 6_000, accounts: 50 };
const SERVERS_TIMEOUT_MS = 900_000;

let servers: Servers | undefined;
let rig: Rig;

beforeAll(async () => {
  servers = await Servers.start(1);
}, SERVERS_TIMEOUT_MS);
afterAll(() => servers?.close());

async function start(patches: Patch[]) {
  rig = await Rig.create(servers!, SHAPE, patches);
  return rig.fleet.start();
}

async function publishTheRest() {
  await rig.publisher.publish(rig.workload.eventsLeft);
  await rig.caughtUp();
}

async function check(prepare: (checker: Checker) => void = () => undefined) {
  const checker = new Checker(rig.ledger.databaseUrl, rig.workload, rig.publisher.receipts);
  prepare(checker);
  await checker.checkAtEnd();
  return checker.findings.counts;
}

async function readAnnouncements() {
  const records: TopicRecord[] = [];
  await rig.kafka.readAll(rig.entriesTopic, (record) => records.push(record));
  return records;
}

async function checkAnnouncements(records: TopicRecord[]) {
  const checker = new Checker(rig.ledger.databaseUrl, rig.workload, rig.publisher.receipts);
  const audit = new AnnouncementAudit([], checker.findings);
  for (const record of records) audit.note(record);
  await checker.checkAtEnd(audit);
  return checker.findings.counts;
}

/** The second line of defence. The indexes keep their names, since the service looks for them. */
function dropUniqueness() {
  return rig.ledger.sql(`
    DO $$ DECLARE found record; BEGIN
      FOR found IN SELECT * FROM pg_indexes
        WHERE tablename IN ('processed_events', 'parked_events') AND indexdef LIKE 'CREATE UNIQUE%'
      LOOP
        EXECUTE format('ALTER TABLE %I DROP CONSTRAINT IF EXISTS %I', found.tablename, found.indexname);
        EXECUTE format('DROP INDEX IF EXISTS %I', found.indexname);
        EXECUTE replace(found.indexdef, 'UNIQUE ', '');
      END LOOP;
    END $$`);
}

describe('the checker catches a service', () => {
  afterEach(() => rig.close());

  test('that commits its offset before the database', async () => {
    const member = await start([
      {
        anchor: 'this.events.taken();',
        replacement: 'this.events.taken(); for (const span of spans.values()) this.events.saved(span);',
      },
      // The stored position would save it, so it must trust the group's offset alone.
      {
        anchor: 'export function startingPoint(',
        replacement: `export const startingPoint = (_, log) => ({ offset: log.committed ?? log.first });
          function unused(`,
      },
    ]);
    await rig.publisher.publish(2_000);
    await rig.settled();

    const lock = await holdLock(rig.ledger, 'LOCK TABLE accounts IN SHARE MODE');
    await rig.publisher.publish(2_000);
    await rig.until('an offset is committed that the database lacks', async () => {
      const [committed, stored] = await Promise.all([rig.groupOffsets(), rig.storedOffsets()]);
      return [...committed].some(([partition, offset]) => offset > stored.get(partition)!);
    });
    await rig.fleet.kill(member);
    await lock.release();
    await rig.fleet.start();
    await publishTheRest();

    expect((await check()).lost).toBeGreaterThan(0);
  });

  test('that takes no lock on an account', async () => {
    // With one account the racing batches cannot deadlock, which would make one of them start afresh.
    const patch = { anchor: 'ORDER BY account_id FOR UPDATE', replacement: 'ORDER BY account_id' };
    rig = await Rig.create(servers!, { ...SHAPE, events: 500, accounts: 1 }, [patch]);
    await rig.fleet.growTo(3);
    await rig.until('each instance has one partition', () =>
      rig.fleet.members.every((member) => partitionsOf(member)?.length === 1),
    );
    await dropUniqueness();
    await rig.publisher.publish(1);
    await rig.settled();

    // It lets each partition's batch read the account, and none write it until all have.
    const lock = await holdLock(rig.ledger, 'LOCK TABLE accounts IN SHARE MODE');
    await rig.publisher.publish(rig.workload.eventsLeft);
    await rig.until('three batches have read the account', async () => {
      const waiting = "SELECT FROM pg_locks WHERE relation = 'accounts'::regclass AND NOT granted";
      return (await rig.ledger.sql(waiting)).length === 3;
    });
    await lock.release();
    await rig.caughtUp();

    const { outOfOrder, wrongAccounts } = await check();
    expect(outOfOrder).toBeGreaterThan(0);
    expect(wrongAccounts).toBe(1);
  });

  test('that does not look for duplicates', async () => {
    await start([
      // Among unnumbered events: a numbered repeat would turn its account back, and could stall the partition.
      { anchor: 'this.firstClaimTo(event)', replacement: 'event.sequence && this.firstClaimTo(event)' },
      // Otherwise the repeat would be declined for its id, and move no money.
      { anchor: 'const reusesEventId =', replacement: 'const reusesEventId = false &&' },
    ]);
    await dropUniqueness();
    await publishTheRest();

    expect((await check()).doubled).toBeGreaterThan(0);
  });

  test('whose outbox loses what it is given', async () => {
    await start([]);
    await rig.publisher.publish(4_000);
    await rig.settled();
    await rig.ledger.sql(`
      CREATE FUNCTION forget() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
      CREATE TRIGGER forget BEFORE INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION forget()`);
    await publishTheRest();
    await rig.settled();

    const counts = await checkAnnouncements(await readAnnouncements());
    expect(counts.unannounced).toBeGreaterThan(0);
    expect({ ...counts, unannounced: 0 }).toEqual(NO_FINDINGS);
  });
});

describe('in the ledger of a sound service, the checker', () => {
  const TABLES = ['accounts', 'processed_events', 'parked_events', 'quarantined_records', 'open_holds'];
  const ENTRY = "account_id = 'account-1' AND sequence = 5 AND ordinal = 0";
  let announced: TopicRecord[];

  beforeAll(async () => {
    await start([]);
    await publishTheRest();
    await rig.settled();
    await rig.fleet.stopAll();
    announced = await readAnnouncements();
    await dropUniqueness();
    await rig.ledger.sql(TABLES.map((table) => `CREATE TABLE sound_${table} AS TABLE ${table}`).join(';'));
  });
  afterEach(() =>
    rig.ledger.sql(
      TABLES.map((name) => `TRUNCATE ${name}; INSERT INTO ${name} TABLE sound_${name}`).join(';'),
    ),
  );
  afterAll(() => rig.close());

  test('finds nothing', async () => {
    expect(await checkAnnouncements(announced)).toEqual(NO_FINDINGS);
  });

  test.each<[string, object, (records: TopicRecord[]) => TopicRecord[]]>([
    ['accepts repeated announcements', {}, (records) => [...records, ...records]],
    ['finds one lost announcement', { unannounced: 1 }, (records) => records.slice(1)],
    [
      'finds an announcement that overtakes',
      { wrongAnnouncements: 1 },
      (records) => [records.findLast(({ key }) => key === 'account-1')!, ...records],
    ],
    [
      'finds a wrong key',
      { wrongAnnouncements: 1 },
      (records) => [...records, { ...records[0]!, key: 'stranger' }],
    ],
    [
      'finds an announcement of no entry',
      { wrongAnnouncements: 1 },
      (records) => {
        const value = JSON.stringify({ ...JSON.parse(records[0]!.value), balanceAfterMinor: '0.5' });
        return [...records, { ...records[0]!, value }];
      },
    ],
  ])('%s', async (_, findings, tamper) => {
    expect(await checkAnnouncements(tamper(announced))).toEqual({ ...NO_FINDINGS, ...findings });
  });

  test('finds a read that is no prefix', async () => {
    const counts = await check((checker) =>
      checker.noteRead(1, { sequence: 5, balanceMinor: '-1', availableMinor: '-1' }),
    );
    expect(counts).toEqual({ ...NO_FINDINGS, wrongReads: 1 });
  });

  test.each<[string, FindingKind, string]>([
    ['a missing entry', 'lost', `DELETE FROM processed_events WHERE ${ENTRY}`],
    ['a missing parked event', 'lost', 'DELETE FROM parked_events'],
    ['a missing conflict', 'lost', "DELETE FROM quarantined_records WHERE reason = 'conflict'"],
    ['changed bytes', 'lost', "UPDATE quarantined_records SET value = 'x' WHERE reason = 'invalid'"],
    [
      'a second entry',
      'doubled',
      `INSERT INTO processed_events SELECT * FROM processed_events WHERE ${ENTRY}`,
    ],
    ['a changed amount', 'invented', `UPDATE processed_events SET amount_minor = -1 WHERE ${ENTRY}`],
    ['a false source', 'invented', `UPDATE processed_events SET source_offset = 99999 WHERE ${ENTRY}`],
    ['a wrong outcome', 'outOfOrder', "UPDATE processed_events SET reason = NULL WHERE reason LIKE 'insuf%'"],
    ['a cent too many', 'wrongAccounts', 'UPDATE accounts SET balance_minor = balance_minor + 1'],
    ['a missing hold', 'wrongAccounts', 'DELETE FROM open_holds'],
    ['a cent too many held', 'wrongAccounts', 'UPDATE open_holds SET remaining_minor = remaining_minor + 1'],
    ['a missed drift', 'outOfOrder', 'UPDATE processed_events SET drift_changed = NULL'],
  ])('finds %s', async (_, kind, tampering) => {
    await rig.ledger.sql(tampering);
    expect((await check())[kind]).toBeGreaterThan(0);
  });
});
