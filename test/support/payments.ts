import { createHmac } from 'node:crypto';
import { resolve } from 'node:path';

const KEY = Buffer.from('a-signing-key-for-the-tests-only');

/** The settings of a receiver for the source in payments.yaml. */
export const PAYMENT_SOURCE = {
  WEBHOOK_SOURCES_FILE: resolve('test/support/payments.yaml'),
  PAYMENTS_SECRETS: `whsec_${KEY.toString('base64')}`,
};
export const PAYMENTS_PATH = '/webhooks/payments';
const CUSTOMERS = 1_000;

/** Delivery number n. Each tenth describes the payment before it once more, and each seventh payment is a refund. */
export function paymentDelivery(n: number) {
  const payment = n % 10 === 9 ? n - 1 : n;
  const isRefund = payment % 7 === 0;
  const data = {
    id: `pay_${payment}`,
    customer: `cus_${payment % CUSTOMERS}`,
    amount: 1 + ((payment * 7919) % 100_000),
    currency: 'BRL',
  };
  const type = isRefund ? 'refund.succeeded' : payment === n ? 'payment.succeeded' : 'payment.settled';
  return {
    id: `msg_${n}`,
    body: JSON.stringify({
      type,
      data: { ...data, request_id: `req_${payment}`, description: 'An order. '.repeat(40) },
    }),
    accountId: data.customer,
    changeMinor: payment !== n ? null : BigInt(isRefund ? -data.amount : data.amount),
  };
}

/** What the first deliveries must come to. */
export function paymentBalances(deliveries: number) {
  const balances = new Map<string, bigint>();
  let entries = 0;
  for (let n = 0; n < deliveries; n++) {
    const { accountId, changeMinor } = paymentDelivery(n);
    if (changeMinor === null) continue;
    balances.set(accountId, (balances.get(accountId) ?? 0n) + changeMinor);
    entries++;
  }
  return { balances, entries };
}

/** As a Standard Webhooks sender signs each attempt. */
export function signedHeaders({ id, body }: { id: string; body: string }) {
  const time = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', KEY).update(`${id}.${time}.${body}`).digest('base64');
  return {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': time,
    'webhook-signature': `v1,${signature}`,
  };
}
