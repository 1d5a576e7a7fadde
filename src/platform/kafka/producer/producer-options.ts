export interface OrderedProducerOptions {
  /** Send once this many bytes are waiting. Default: 16 KiB. */
  readonly batchBytes?: number;
  /** Or once the first call has waited this long; 0 is the end of this turn of the event loop. Default: 5. */
  readonly lingerMs?: number;
  /** How often a failed request is sent again. Waiting for a connection or a leader uses none. Default: 3. */
  readonly retries?: number;
  /** The longest that a call stays unsettled. Default: 15,000, which outlasts the failover of a crashed broker. */
  readonly timeoutMs?: number;
  /** Calls are refused while this many bytes are unacknowledged. Default: 32 MiB. */
  readonly maxPendingBytes?: number;
}

/** Node runs a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export function withDefaults({
  batchBytes = 16 * 1024,
  lingerMs = 5,
  retries = 3,
  timeoutMs = 15_000,
  maxPendingBytes = 32 * 1024 * 1024,
}: OrderedProducerOptions): Required<OrderedProducerOptions> {
  const options = { batchBytes, lingerMs, retries, timeoutMs, maxPendingBytes };
  for (const [name, value] of Object.entries(options)) {
    if (!Number.isSafeInteger(value) || value < 0)
      throw new RangeError(`${name} must be a whole number, 0 or more.`);
  }
  if (timeoutMs <= lingerMs || timeoutMs > MAX_TIMER_MS) {
    throw new RangeError(`timeoutMs must be above lingerMs (${lingerMs}) and at most ${MAX_TIMER_MS}.`);
  }
  return options;
}
