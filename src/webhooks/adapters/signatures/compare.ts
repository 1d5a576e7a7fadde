import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Request } from '../../application/receive-delivery.js';

const TOLERANCE_MS = 5 * 60_000;

export const WRONG_SIGNATURE = { refusal: 'The signature does not match any secret of this source.' };

export function missingHeader(name: string): { refusal: string } {
  return { refusal: `The header ${name} is missing.` };
}

export function headerOf({ headers }: Request, name: string): string | undefined {
  const value = headers[name];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Whether any of the signatures is the HMAC of the parts under any of the keys. */
export function isSigned(
  signatures: readonly Buffer[],
  keys: readonly Buffer[],
  parts: readonly (string | Buffer)[],
  algorithm = 'sha256',
): boolean {
  return keys.some((key) => {
    const expected = parts.reduce((hmac, part) => hmac.update(part), createHmac(algorithm, key)).digest();
    return signatures.some((given) => given.length === expected.length && timingSafeEqual(given, expected));
  });
}

/** Without this, a request that was overheard once would be good for ever. */
export function staleness(unixSeconds: string, nowMs: number): { refusal: string } | null {
  return Math.abs(Number(unixSeconds) * 1000 - nowMs) <= TOLERANCE_MS
    ? null
    : { refusal: "The signed time is more than 5 minutes from this server's clock." };
}
