/**
 * `timeout`: Kafka was unreachable or silent. `failed`: it refused, or the retries ran out.
 * `overloaded`: too many bytes were waiting. `closed`: the call came after `close()`.
 */
export type NotAcknowledgedReason = 'timeout' | 'failed' | 'overloaded' | 'closed';

/** Kafka may or may not have the record. Whoever reads the topic must count a repeat only once. */
export class NotAcknowledgedError extends Error {
  override readonly name = 'NotAcknowledgedError';
  readonly code = 'not_acknowledged';

  constructor(
    readonly reason: NotAcknowledgedReason,
    detail: string,
    options?: { cause?: unknown },
  ) {
    super(
      `Kafka has not acknowledged the record (${detail}). The outcome is unknown; sending it again is safe.`,
      options,
    );
  }
}
