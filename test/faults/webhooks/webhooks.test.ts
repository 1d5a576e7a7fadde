import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { Random } from '../../../bench/workload/random.js';
import { paymentDelivery, PAYMENTS_PATH, signedHeaders } from '../../support/payments.js';
import { startNginx } from '../../support/side-servers.js';
import { eventually } from '../../support/wait.js';
import { lastingPorts, Servers } from '../rig/servers.js';
import { runSettings } from '../run-settings.js';
import { ALL_ROLES, WebhookRig } from './webhook-rig.js';

const { seed, isLong } = runSettings();
const DELIVERIES = isLong ? 100_000 : 6_000;
const ROUNDS = isLong ? 6 : 1;
const SENDERS = 32;
const RETRY_MS = 200;

let servers: Servers;
let rig: WebhookRig;

beforeAll(async () => void (servers = await Servers.start(1)), 900_000);
afterAll(() => servers?.close());
beforeEach(async () => void (rig = await WebhookRig.create(servers)), 900_000);
afterEach(() => rig?.close());

test('Redis answers exact repeats, and only speed changes when it is flushed, frozen or dead', async () => {
  const instance = await rig.start({ ROLES: ALL_ROLES, REDIS_TTL_SECONDS: '600' });
  const redis = new Redis(rig.redisPort, '127.0.0.1');
  const accepted = async (n: number) => expect((await rig.deliver(instance, n)).status).toBe(200);
  const reachesKafka = async (n: number) => {
    const before = await rig.recordsIn(rig.topic);
    await accepted(n);
    return (await rig.recordsIn(rig.topic)) > before;
  };
  try {
    expect(await reachesKafka(0)).toBe(true);
    await eventually(async () => !(await reachesKafka(0)));
    const [key] = await redis.keys('*');
    expect(await redis.ttl(key!)).toBeGreaterThan(500);
    const { id, body } = paymentDelivery(0);
    const forged = { ...signedHeaders({ id, body }), 'webhook-signature': 'v1,AAAA' };
    expect(await instance.request(PAYMENTS_PATH, { method: 'POST', headers: forged, body })).toMatchObject({
      status: 401,
    });
    await redis.flushall();
  } finally {
    redis.disconnect();
  }
  expect(await reachesKafka(0)).toBe(true);
  process.kill(rig.redis.current.pid, 'SIGSTOP');
  for (const n of [0, 1]) expect(await reachesKafka(n)).toBe(true);
  await rig.redis.kill();
  for (const n of [1, 2]) expect(await reachesKafka(n)).toBe(true);
  expect(await instance.request('/health/ready')).toMatchObject({ status: 200 });
  await rig.redis.start();
  await eventually(async () => !(await reachesKafka(2)));
  await rig.expectOnce(3);
});

test('a receiver boots and stays ready without PostgreSQL, and answers 503 in time without Kafka', async () => {
  await servers.postgres.kill('SIGQUIT');
  const receiver = await rig.start({ ROLES: 'webhook-receiver' });
  expect(await rig.deliver(receiver, 0)).toMatchObject({ status: 200 });

  const { pid } = servers.kafka.nodes[0]!.current;
  process.kill(pid, 'SIGSTOP');
  try {
    const delivery = paymentDelivery(1);
    const patience = AbortSignal.timeout(4_000);
    const refused = await receiver.request(PAYMENTS_PATH, {
      method: 'POST',
      headers: signedHeaders(delivery),
      body: delivery.body,
      signal: patience,
    });
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '1']);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  // Had the refused attempt left its key in Redis, this one would be a repeat.
  await eventually(async () => (await rig.deliver(receiver, 1)).status === 200);
  expect(
    await receiver.metric('convoy_ledger_webhook_requests_total{source="payments",result="accepted"}'),
  ).toBe(2);

  await servers.postgres.start();
  await rig.start({ ROLES: 'ledger,webhook-store' });
  await rig.expectOnce(2);
});

test(`${DELIVERIES} deliveries through nginx are stored and posted once while all is killed (seed ${seed})`, async () => {
  const random = new Random(seed);
  const [front, ...ports] = await lastingPorts(4);
  const start = (index: number) => rig.start({ ROLES: ALL_ROLES, PORT: String(ports[index]) });
  const instances = await Promise.all(ports.map((_, index) => start(index)));
  const nginx = await startNginx(join(servers.directory, 'nginx'), front!, ports);
  const url = `http://127.0.0.1:${front}${PAYMENTS_PATH}`;

  const killInstance = async (meanwhile?: Promise<void>) => {
    const index = random.uint32() % instances.length;
    await instances[index]!.stop('SIGKILL');
    await meanwhile;
    instances[index] = await start(index);
  };
  const killRedis = () => rig.redis.kill().then(() => rig.redis.start());
  const killPostgres = () => servers.postgres.kill('SIGQUIT').then(() => servers.postgres.start());
  const round = [
    () => killInstance(),
    killRedis,
    killPostgres,
    () => killInstance(Promise.all([killRedis(), killPostgres()]).then()),
  ];
  const faults = Array.from({ length: ROUNDS }, () => round).flat();

  const answers: Record<string, number> = {};
  const share = DELIVERIES / faults.length;
  let [next, struck, isOver] = [0, 0, false];
  const untilAccepted = async (n: number) => {
    for (const delivery = paymentDelivery(n); !isOver; await delay(RETRY_MS)) {
      const attempt = { method: 'POST', headers: signedHeaders(delivery), body: delivery.body };
      const status = await fetch(url, { ...attempt, signal: AbortSignal.timeout(10_000) })
        .then((response) => response.text().then(() => response.status))
        .catch(() => 'none');
      answers[status] = (answers[status] ?? 0) + 1;
      if (status === 200) return;
    }
  };
  // Each delivery goes twice, at one moment or in turn. Every third goes again much later.
  const send = async () => {
    for (let n; (n = next++) < DELIVERIES && !isOver;) {
      await eventually(() => isOver || n < (struck + 1) * share, 600_000);
      if (n % 2 === 0) await Promise.all([untilAccepted(n), untilAccepted(n)]);
      else await untilAccepted(n).then(() => untilAccepted(n));
      if (n % 3 === 0 && n >= 999) await untilAccepted(n - 999);
    }
  };
  // Each fault strikes early in its own share of the deliveries, so none finds the system idle.
  const strike = async () => {
    for (const fault of faults) {
      await eventually(() => next > (struck + 0.25) * share, 600_000);
      await fault();
      struck++;
    }
  };
  try {
    await Promise.all([strike(), ...Array.from({ length: SENDERS }, send)]);
    await rig.expectOnce(DELIVERIES);
    process.stdout.write(
      `${DELIVERIES} deliveries, ${struck} rounds of kills; answers: ${JSON.stringify(answers)}\n`,
    );
    expect(Object.keys(answers).filter((status) => !/^(200|50[234]|none)$/.test(status))).toEqual([]);
  } finally {
    isOver = true;
    await nginx.stop();
  }
}, 3_600_000);
