import { execFileSync } from 'node:child_process';
import { createHmac, randomBytes } from 'node:crypto';
import HmacValidator from '@adyen/api-library/lib/src/utils/hmacValidator';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { verifierFor } from '../../src/webhooks/adapters/signatures/schemes.js';
import type { Verifier } from '../../src/webhooks/application/receive-delivery.js';
import type { Signing } from '../../src/webhooks/domain/signing.js';

const NOW_MS = 1_800_000_000_000;
const BODY = '{ "id": "evt_1", "name": "João", "value": 1130 }';
const REFUSED = { refusal: expect.any(String) };
const [OLD, NEW, OTHER] = [1, 2, 3].map(() => randomBytes(24).toString('hex')) as [string, string, string];

type Delivery = { body: string; headers: Record<string, string> };

const verify = (signing: Signing, { body, headers }: Delivery, nowMs = NOW_MS) =>
  (verifierFor(signing, [OLD, NEW]) as Verifier)({ body: Buffer.from(body), headers }, nowMs);

const standard = (secret: string, prefix = 'webhook'): Delivery => ({
  body: BODY,
  headers: {
    [`${prefix}-id`]: 'msg_1',
    [`${prefix}-timestamp`]: String(NOW_MS / 1000),
    [`${prefix}-signature`]: new Webhook(`whsec_${secret}`).sign('msg_1', new Date(NOW_MS), BODY),
  },
});

const stripeHeader = (secret: string) =>
  Stripe.webhooks.generateTestHeaderString({ payload: BODY, secret, timestamp: NOW_MS / 1000 });
const stripe = (secret: string): Delivery => ({
  body: BODY,
  headers: { 'stripe-signature': stripeHeader(secret) },
});

function adyenItem(secret: string, fields = {}) {
  const item: any = {
    ...{ pspReference: '79', merchantAccountCode: 'Shop', merchantReference: 'order:João' },
    ...{ amount: { value: 1130, currency: 'EUR' }, eventCode: 'AUTHORISATION', success: 'true', ...fields },
  };
  return { ...item, additionalData: { hmacSignature: new HmacValidator().calculateHmac(item, secret) } };
}
const adyen = (...items: object[]): Delivery => ({
  body: JSON.stringify({ notificationItems: items.map((item) => ({ NotificationRequestItem: item })) }),
  headers: {},
});

/** GitHub's package is ESM only, which jest cannot load. */
function github(secret: string): Delivery {
  const script = `import { sign } from '@octokit/webhooks-methods';
    process.stdout.write(await sign(...process.argv.slice(1)))`;
  const signature = execFileSync(process.execPath, ['--input-type=module', '-e', script, secret, BODY]);
  return { body: BODY, headers: { signature: signature.toString() } };
}

const shopify = (secret: string): Delivery => ({
  body: BODY,
  headers: { signature: createHmac('sha256', secret).update(BODY).digest('base64') },
});

const HMAC = { scheme: 'hmac', header: 'signature', algorithm: 'sha256' } as const;
const senders: [string, Signing, (secret: string) => Delivery, string | null][] = [
  ['Standard Webhooks', { scheme: 'standard-webhooks' }, standard, 'msg_1'],
  ['Stripe', { scheme: 'stripe' }, stripe, 'evt_1'],
  ['Svix', { scheme: 'standard-webhooks' }, (secret) => standard(secret, 'svix'), 'msg_1'],
  ['Adyen', { scheme: 'adyen' }, (secret) => adyen(adyenItem(secret)), '79:AUTHORISATION:true'],
  ['GitHub', { ...HMAC, prefix: 'sha256=', encoding: 'hex' }, github, null],
  ['Shopify', { ...HMAC, prefix: '', encoding: 'base64' }, shopify, null],
];

describe.each(senders)('%s', (_, signing, sign, key) => {
  test('either secret of a rotation is taken, and no other', () => {
    expect([OLD, NEW, OTHER].map((secret) => verify(signing, sign(secret)))).toEqual([
      { key },
      { key },
      REFUSED,
    ]);
  });

  test('a changed body or header is refused, and so is no signature', () => {
    const { body, headers } = sign(NEW);
    expect(verify(signing, { body: body.replace('1130', '1131'), headers })).toEqual(REFUSED);
    expect(verify(signing, { body: BODY, headers: {} })).toEqual(REFUSED);
    for (const [name, value] of Object.entries(headers))
      expect(verify(signing, { body, headers: { ...headers, [name]: value.slice(0, -3) } })).toEqual(REFUSED);
  });
});

test.each(senders.slice(0, 2))('%s allows five minutes either way', (_, signing, sign, key) => {
  const verdicts = [-300_001, -300_000, 300_000, 300_001].map((ms) =>
    verify(signing, sign(NEW), NOW_MS + ms),
  );
  expect(verdicts).toEqual([REFUSED, { key }, { key }, REFUSED]);
});

test('one right signature among several is enough, but not one of another version', () => {
  const { body, headers } = standard(NEW);
  headers['webhook-signature'] =
    `${standard(OTHER).headers['webhook-signature']} ${headers['webhook-signature']}`;
  expect(verify({ scheme: 'standard-webhooks' }, { body, headers })).toEqual({ key: 'msg_1' });
  const withVersion = (version: string) => {
    const header = `${stripeHeader(OTHER)},${version}=${stripeHeader(NEW).split('v1=')[1]}`;
    return verify({ scheme: 'stripe' }, { body, headers: { 'stripe-signature': header } });
  };
  expect(['v1', 'v0'].map(withVersion)).toEqual([{ key: 'evt_1' }, REFUSED]);
});

test('Adyen must have signed every item, with each value in its own field', () => {
  const check = (...items: object[]) => verify({ scheme: 'adyen' }, adyen(...items));
  const refund = { pspReference: '80', originalReference: '79', eventCode: 'REFUND' };
  expect(check(adyenItem(NEW), adyenItem(OLD, refund))).toEqual({
    key: '79:AUTHORISATION:true,80:REFUND:true',
  });
  expect(check(adyenItem(NEW), adyenItem(OTHER, refund))).toEqual(REFUSED);
  expect(check()).toEqual(REFUSED);
  expect(check({ ...adyenItem(NEW), merchantAccountCode: 'Shop:order', merchantReference: 'João' })).toEqual(
    REFUSED,
  );
});

test('a token must be exactly one of the secrets', () => {
  const check = (value: string, header = 'asaas-access-token') =>
    verify({ scheme: 'token', header }, { body: BODY, headers: { [header]: value } });
  for (const token of [OLD, NEW]) expect(check(token)).toEqual({ key: null });
  for (const token of [OTHER, '', NEW.slice(1), `${NEW}0`]) expect(check(token)).toEqual(REFUSED);
  expect(check(`Bearer ${NEW}`, 'authorization')).toEqual({ key: null });
});

test('a secret of the wrong form is described, not quoted', () => {
  expect(verifierFor({ scheme: 'adyen' }, [NEW, 'xyz'])).toBe('hexadecimal');
  expect(verifierFor({ scheme: 'standard-webhooks' }, ['whsec_'])).toMatch(/^base64/);
});
