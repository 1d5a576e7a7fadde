import { hash, timingSafeEqual } from 'node:crypto';
import { JsonNode } from '../../../kernel/json-node.js';
import type { Verifier } from '../../application/receive-delivery.js';
import type { Signing } from '../../domain/signing.js';
import { adyen } from './adyen.js';
import { headerOf, isSigned, missingHeader, staleness, WRONG_SIGNATURE } from './compare.js';

const BASE64_SECRET = /^(?:whsec_)?([A-Za-z\d+/]{8,}={0,2})$/;
const HEX_SECRET = /^([\da-f]{2})+$/i;

/** The verifier, or what the secrets must be. */
export function verifierFor(signing: Signing, secrets: readonly string[]): Verifier | string {
  const keys = secrets.map((secret) => Buffer.from(secret));
  switch (signing.scheme) {
    case 'standard-webhooks': {
      const encoded = secrets.map((secret) => BASE64_SECRET.exec(secret)?.[1]);
      if (!encoded.every((text) => text !== undefined)) return 'base64, with or without whsec_ before it';
      return standardWebhooks(encoded.map((text) => Buffer.from(text, 'base64')));
    }
    case 'adyen':
      if (!secrets.every((secret) => HEX_SECRET.test(secret))) return 'hexadecimal';
      return adyen(secrets.map((secret) => Buffer.from(secret, 'hex')));
    case 'stripe':
      return stripe(keys);
    case 'hmac':
      return hmac(signing, keys);
    case 'token':
      return token(signing.header, keys);
  }
}

function standardWebhooks(keys: readonly Buffer[]): Verifier {
  return (request, nowMs) => {
    const [id, time, signatures] = ['id', 'timestamp', 'signature'].map(
      (name) => headerOf(request, `webhook-${name}`) ?? headerOf(request, `svix-${name}`),
    );
    if (!id || !time || !signatures)
      return missingHeader('webhook-id, webhook-timestamp or webhook-signature');
    // With a dot in the time, the same signed bytes could be cut into another id and body.
    if (!/^\d+$/.test(time)) return { refusal: 'The timestamp must be whole seconds.' };
    const given = signatures
      .split(' ')
      .flatMap((text) => (text.startsWith('v1,') ? Buffer.from(text.slice(3), 'base64') : []));
    if (!isSigned(given, keys, [`${id}.${time}.`, request.body])) return WRONG_SIGNATURE;
    return staleness(time, nowMs) ?? { key: id };
  };
}

function stripe(keys: readonly Buffer[]): Verifier {
  return (request, nowMs) => {
    const pairs = headerOf(request, 'stripe-signature')
      ?.split(',')
      .map((pair) => pair.trim().split('='));
    if (!pairs) return missingHeader('Stripe-Signature');
    const time = pairs.find(([name]) => name === 't')?.[1] ?? '';
    const given = pairs.flatMap(([name, value = '']) => (name === 'v1' ? Buffer.from(value, 'hex') : []));
    if (!/^\d+$/.test(time) || !isSigned(given, keys, [`${time}.`, request.body])) return WRONG_SIGNATURE;
    const root = JsonNode.parse(request.body);
    return staleness(time, nowMs) ?? { key: (typeof root !== 'string' && root.at(['id'])?.text) || null };
  };
}

/** A delivery id in a header is not signed, and a replay could change it; so it is no key unless the file says so. */
function hmac(
  { header, prefix, encoding, algorithm }: Signing & { scheme: 'hmac' },
  keys: readonly Buffer[],
): Verifier {
  return (request) => {
    const value = headerOf(request, header);
    if (value === undefined) return missingHeader(header);
    const given = value.startsWith(prefix) ? [Buffer.from(value.slice(prefix.length), encoding)] : [];
    return isSigned(given, keys, [request.body], algorithm) ? { key: null } : WRONG_SIGNATURE;
  };
}

function token(header: string, tokens: readonly Buffer[]): Verifier {
  // Digests all have one length, so the comparison does not give away even that of a token.
  const digests = tokens.map((secret) => hash('sha256', secret, 'buffer'));
  return (request) => {
    const value = headerOf(request, header);
    if (value === undefined) return missingHeader(header);
    const given = hash(
      'sha256',
      header === 'authorization' ? value.replace(/^bearer +/i, '') : value,
      'buffer',
    );
    return digests.some((digest) => timingSafeEqual(digest, given))
      ? { key: null }
      : { refusal: 'The token is not one of this source.' };
  };
}
