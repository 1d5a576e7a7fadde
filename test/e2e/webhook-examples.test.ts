import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import adyenValidator from '@adyen/api-library/lib/src/utils/hmacValidator.js';
import Stripe from 'stripe';
import { createTopics, LOCAL_TOPIC_SHAPE } from '../../src/platform/kafka/topics.js';
import type { Variables } from '../support/cli.js';
import type { Instance } from '../support/instance.js';
import { TestLedger } from '../support/test-ledger.js';
import { eventually } from '../support/wait.js';

/** Runs a service on one of the shipped files for the tests of a `describe`. */
function example(source: string, secrets: Variables) {
  let ledger: TestLedger;
  let service: Instance;
  let topic: string;

  beforeAll(async () => {
    ledger = await TestLedger.create({ partitions: 1 });
    topic = `${ledger.name}.deliveries`;
    // On one partition, deliveries are mapped in the order in which a test sends them.
    await createTopics(ledger.admin, [topic], { ...LOCAL_TOPIC_SHAPE, partitions: 1 });
    service = await ledger.start({
      ROLES: 'api,ledger,webhook-receiver,webhook-store',
      WEBHOOK_SOURCES_FILE: resolve(`examples/webhooks/${source}.yaml`),
      WEBHOOK_DELIVERIES_TOPIC: topic,
      WEBHOOK_GROUP_ID: `${ledger.name}.store`,
      ...secrets,
    });
  });
  afterAll(() => ledger.close());

  async function isRead(name: string) {
    const [end] = await ledger.admin.fetchTopicOffsets(name);
    const [row] = await ledger.sql('SELECT next_offset FROM partition_positions WHERE topic = $1', [name]);
    return (row?.next_offset ?? '0') === end!.high;
  }
  const isSent = async () => (await ledger.sql('SELECT FROM outbox')).length === 0;
  const settled = () =>
    eventually(async () => (await isRead(topic)) && (await isSent()) && isRead(ledger.topic));

  return {
    async post(body: string, headers: Record<string, string> = {}) {
      const init = { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } };
      expect(await service.request(`/webhooks/${source}`, init)).toMatchObject({ status: 200 });
    },
    /** The balance and the entries' ids, once all that was sent has been applied. */
    async account(id: string) {
      await settled();
      const { balance, quarantinedEvents } = await service.balance(id);
      expect(quarantinedEvents).toBe(0);
      return [balance, ...(await service.entries(id)).map(({ eventId }) => eventId)];
    },
    async statuses(correlationId: string) {
      await settled();
      const found = await service.list(`/v1/webhooks/${source}/deliveries?correlationId=${correlationId}`);
      return found.map(({ status }) => status).sort();
    },
  };
}

describe('the Stripe example', () => {
  const secret = 'whsec_for_the_tests_only';
  const { post, account, statuses } = example('stripe', { STRIPE_SECRETS: secret });
  const created = 1_750_000_000;

  const event = (type: string, object: object) =>
    JSON.stringify({ id: `evt_${randomUUID()}`, object: 'event', created, type, data: { object } }, null, 2);
  const charge = (type: string, id: string, currency: string, amount: number, more = {}) =>
    event(type, {
      id,
      currency,
      amount,
      amount_captured: amount,
      captured: true,
      status: 'succeeded',
      ...more,
    });
  const refund = (type: string, id: string, currency: string, amount: number, status = 'succeeded') =>
    event(type, { id, currency, amount, status, created, charge: 'ch_1' });

  async function send(...payloads: string[]) {
    for (const payload of payloads)
      await post(payload, {
        'stripe-signature': Stripe.webhooks.generateTestHeaderString({ payload, secret }),
      });
  }

  test('posts a payment once, and each partial refund, though one comes before it', async () => {
    const intent = { payment_intent: 'pi_1' };
    const paid = charge('charge.succeeded', 'ch_1', 'usd', 5000, intent);
    await send(
      refund('refund.created', 're_1', 'usd', 1000),
      paid,
      paid,
      event('payment_intent.succeeded', { id: 'pi_1', currency: 'usd', amount: 5000, status: 'succeeded' }),
      charge('charge.captured', 'ch_1', 'usd', 5000, intent),
      charge('charge.refunded', 'ch_1', 'usd', 5000, { ...intent, amount_refunded: 1000 }),
      refund('refund.updated', 're_1', 'usd', 1000),
      refund('refund.created', 're_2', 'usd', 1000, 'pending'),
    );
    expect(await account('stripe:usd')).toEqual(['30.00', 'refund:re_1', 'charge:ch_1', 'refund:re_2']);
    expect(await statuses('pi_1')).toEqual(['mapped', 'mapped', 'stored', 'stored']);
  });

  test('posts what was captured, not what was authorised', async () => {
    await send(
      charge('charge.succeeded', 'ch_2', 'eur', 5000, { captured: false, amount_captured: 0 }),
      charge('charge.captured', 'ch_2', 'eur', 5000, { amount_captured: 4200 }),
    );
    expect(await account('stripe:eur')).toEqual(['42.00', 'charge:ch_2']);
  });

  test.each([
    ['gbp', ['created pending', 'failed failed', 'updated failed']],
    ['cad', ['failed failed', 'created succeeded']],
    ['aud', ['failed failed']],
    ['chf', ['created requires_action', 'updated canceled']],
  ])('takes nothing for a refund in %s that goes %j', async (currency, steps) => {
    for (const [type, status] of steps.map((step) => step.split(' ')))
      await send(refund(`refund.${type}`, 're_3', currency, 700, status));
    expect(await account(`stripe:${currency}`)).toEqual(['0.00', 'refund:re_3', 'refund-undone:re_3']);
  });

  test.each([
    ['jpy', '500'],
    ['isk', '5'],
    ['ugx', '5'],
    ['mga', '500.00'],
  ])('reads 500 in %s as %s', async (currency, balance) => {
    await send(charge('charge.succeeded', 'ch_4', currency, 500));
    expect(await account(`stripe:${currency}`)).toEqual([balance, 'charge:ch_4']);
  });
});

describe('the Adyen example', () => {
  const key = '0123456789ABCDEF'.repeat(4);
  const { post, account, statuses } = example('adyen', { ADYEN_SECRETS: key });
  const Validator = (adyenValidator as any).default ?? adyenValidator;

  function item(eventCode: string, pspReference: string, currency: string, value: number, more = {}) {
    const fields = {
      ...{ eventCode, pspReference, amount: { currency, value }, success: 'true' },
      ...{
        merchantAccountCode: 'Shop',
        merchantReference: 'order:7',
        eventDate: '2025-06-15T17:06:40+02:00',
      },
      ...more,
    };
    const hmacSignature = new Validator().calculateHmac(fields, key);
    return { NotificationRequestItem: { ...fields, additionalData: { hmacSignature } } };
  }
  const send = (...notificationItems: object[]) => post(JSON.stringify({ live: 'false', notificationItems }));

  test('posts each successful item once, however the items are grouped', async () => {
    const ofFirst = { originalReference: 'P1' };
    const first = item('AUTHORISATION', 'P1', 'EUR', 5000);
    await send(item('REFUND', 'R1', 'EUR', 1000, ofFirst));
    await send(
      first,
      item('AUTHORISATION', 'P2', 'EUR', 250),
      item('AUTHORISATION', 'P3', 'EUR', 9, { success: 'false' }),
    );
    await send(first);
    await send(item('AUTHORISATION', 'P1', 'EUR', 5000, { eventDate: '2025-06-15T17:09:00+02:00' }));
    await send(item('CAPTURE', 'C1', 'EUR', 5000, ofFirst));
    await send(
      item('REFUND', 'R2', 'EUR', 1000, ofFirst),
      item('REFUND', 'R3', 'EUR', 9, { ...ofFirst, success: 'false' }),
    );
    expect(await account('adyen:Shop:EUR')).toEqual([
      '32.50',
      'refund:R1',
      'payment:P1',
      'payment:P2',
      'refund:R2',
    ]);
    expect(await statuses('P1')).toEqual(['conflict', 'mapped', 'mapped', 'mapped', 'mapped', 'stored']);
  });

  test.each([
    ['GBP', ['REFUND', 'REFUND_FAILED']],
    ['CAD', ['REFUND_FAILED', 'CANCEL_OR_REFUND']],
    ['AUD', ['REFUND_FAILED']],
  ])('takes nothing for a refund in %s that goes %j', async (currency, codes) => {
    for (const code of codes) await send(item(code, currency, currency, 700, { originalReference: 'P4' }));
    expect(await account(`adyen:Shop:${currency}`)).toEqual([
      '0.00',
      `refund:${currency}`,
      `refund-undone:${currency}`,
    ]);
  });

  test.each([
    ['CLP', '15'],
    ['ISK', '15'],
    ['CVE', '1500.00'],
    ['IDR', '1500.00'],
  ])('reads 1500 in %s as %s', async (currency, balance) => {
    await send(item('AUTHORISATION', currency, currency, 1500));
    expect(await account(`adyen:Shop:${currency}`)).toEqual([balance, `payment:${currency}`]);
  });
});

describe('the Asaas example', () => {
  const token = 'asaas-token-for-the-tests-only';
  const { post, account, statuses } = example('asaas', { ASAAS_TOKENS: token });

  const event = (name: string, id: number, value: number, refunds: object[] | null = null) =>
    JSON.stringify({
      id: `evt_${randomUUID()}&${id}`,
      event: `PAYMENT_${name}`,
      payment: { id: `pay_${id}`, customer: `cus_${id}`, value, externalReference: null, refunds },
    });
  const refund = (day: number, value: number, status = 'DONE') => ({
    dateCreated: `2025-06-${day} 10:28:40`,
    value,
    status,
  });

  async function send(...bodies: string[]) {
    for (const body of bodies) await post(body, { 'asaas-access-token': token });
  }

  test('posts 19.99 once, though it is confirmed and received', async () => {
    const confirmed = event('CONFIRMED', 1, 19.99);
    await send(event('CREATED', 1, 19.99), confirmed, confirmed, event('RECEIVED', 1, 19.99));
    expect(await account('asaas:cus_1')).toEqual(['19.99', 'payment:pay_1']);
    expect(await statuses('pay_1')).toEqual(['mapped', 'mapped', 'stored']);
  });

  test('posts each finished refund once, though it is listed again or comes before the payment', async () => {
    await send(
      event('PARTIALLY_REFUNDED', 2, 100, [refund(10, 4.35)]),
      event('RECEIVED', 2, 100),
      event('PARTIALLY_REFUNDED', 2, 100, [
        refund(13, 4.35),
        refund(12, 7, 'CANCELLED'),
        refund(11, 8, 'PENDING'),
        refund(10, 4.35),
      ]),
    );
    expect(await account('asaas:cus_2')).toEqual([
      '91.30',
      'refund:pay_2:2025-06-10 10:28:40',
      'payment:pay_2',
      'refund:pay_2:2025-06-13 10:28:40',
    ]);
  });

  test('flags a refund that comes with no list', async () => {
    await send(event('REFUNDED', 3, 100));
    expect(await statuses('pay_3')).toEqual(['failed']);
  });
});
