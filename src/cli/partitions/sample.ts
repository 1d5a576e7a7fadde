import { hash } from 'node:crypto';
import { type Stretch, stretchesOf } from '../../platform/kafka/consumer/read-topic.js';
import type { Cluster } from '../cluster.js';

const MAX_KEPT_KEY_BYTES = 128;
/** A stretch of time with this much more than was asked for is close enough to trim. */
const SLACK = 1.02;

/**
 * About `size` of the newest offsets. They start at one moment in every partition, since the same number
 * from each would hide the skew.
 */
export async function recentStretches({ admin }: Cluster, topic: string, size: number): Promise<Stretch[]> {
  const whole = await stretchesOf(admin, topic);
  let enough = whole;
  let [earlyMs, lateMs] = [0, Date.now() + 1];
  while (lengthOf(enough) > SLACK * size && lateMs - earlyMs > 1) {
    const middleMs = Math.floor((earlyMs + lateMs) / 2);
    const offsets = await admin.fetchTopicOffsetsByTimestamp(topic, middleMs);
    const starts = new Map(offsets.map(({ partition, offset }) => [partition, BigInt(offset)]));
    const since = whole.map(({ partition, end }) => {
      const from = starts.get(partition) ?? end;
      return { partition, from: from < end ? from : end, end };
    });
    if (lengthOf(since) >= size) [enough, earlyMs] = [since, middleMs];
    else lateMs = middleMs;
  }
  const length = lengthOf(enough);
  if (length <= size) return enough;
  return enough.map(({ partition, from, end }) => {
    const share = Math.round((Number(end - from) * size) / length);
    return { partition, from: end - BigInt(share), end };
  });
}

/** A key as a short string that differs when the bytes do. */
export function keyIdOf(key: Uint8Array): string {
  const start = Buffer.from(key.subarray(0, MAX_KEPT_KEY_BYTES)).toString('latin1');
  return key.length > MAX_KEPT_KEY_BYTES ? start + hash('sha256', key, 'base64') : start;
}

/** Text as it is and other bytes in hexadecimal. A long key is cut short. */
export function keyTextOf(keyId: string): string {
  const bytes = Buffer.from(keyId.slice(0, MAX_KEPT_KEY_BYTES), 'latin1');
  const isCut = keyId.length > MAX_KEPT_KEY_BYTES;
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes, { stream: isCut });
  return (text.includes('\ufffd') ? `0x${bytes.toString('hex')}` : text) + (isCut ? '…' : '');
}

function lengthOf(stretches: readonly Stretch[]): number {
  return stretches.reduce((length, { from, end }) => length + Number(end - from), 0);
}
