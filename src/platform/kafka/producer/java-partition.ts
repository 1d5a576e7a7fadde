const SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/** The partition that Kafka's Java client gives a key. */
export function javaPartition(key: Buffer, partitionCount: number): number {
  return (murmur2(key) & 0x7fffffff) % partitionCount;
}

/** The Java client's `Utils.murmur2`, in 32-bit arithmetic; kafkajs's uses BigInt and is far slower. */
export function murmur2(bytes: Buffer): number {
  const tailLength = bytes.length % 4;
  const tailStart = bytes.length - tailLength;
  let hash = SEED ^ bytes.length;
  for (let index = 0; index < tailStart; index += 4) {
    const word = Math.imul(bytes.readInt32LE(index), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  if (tailLength > 0) hash = Math.imul(hash ^ bytes.readUIntLE(tailStart, tailLength), MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}
