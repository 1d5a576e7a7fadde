/** A server that the work needs cannot be reached, or there is too much work. Trying again later is safe. */
export class UnavailableError extends Error {
  override readonly name = 'UnavailableError';

  constructor(
    readonly code: 'database_unavailable' | 'kafka_unavailable' | 'overloaded',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
