import { hash } from 'node:crypto';
import { Redis } from 'ioredis';
import { messageOf } from '../../../kernel/user-error.js';
import { coalesce } from '../../../platform/coalesce.js';
import type { Logger } from '../../../platform/observability/logger.js';
import type { Registry } from '../../application/receive-delivery.js';

/** An answer that takes longer is slower than asking Kafka. */
const TIMEOUT_MS = 100;
const REST_MS = 1_000;
const SILENT_CONNECTION_MS = 5_000;

export class RedisRegistry implements Registry {
  private readonly redis: Redis;
  private restsUntilMs = 0;
  private isFailing = false;

  /** `scope` names the log, so that another installation's keys in the same Redis never answer for this one. */
  constructor(
    url: string,
    private readonly scope: string,
    private readonly ttlSeconds: number,
    private readonly logger: Logger,
  ) {
    this.redis = new Redis(url, {
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      commandTimeout: TIMEOUT_MS,
      socketTimeout: SILENT_CONNECTION_MS,
    }).on('error', (error) => this.rest(error));
  }

  readonly has = coalesce(async (fingerprints: readonly string[]) => {
    const values = await this.attempt(() => this.redis.mget(fingerprints.map(this.keyOf)));
    return fingerprints.map((_, index) => values?.[index] != null);
  });

  add(fingerprint: string): void {
    void this.write(fingerprint);
  }

  onApplicationShutdown(): void {
    this.redis.disconnect();
  }

  private readonly write = coalesce(async (fingerprints: readonly string[]) => {
    const commands = fingerprints.map((fingerprint) => [
      'set',
      this.keyOf(fingerprint),
      1,
      'EX',
      this.ttlSeconds,
    ]);
    await this.attempt(() => this.redis.pipeline(commands).exec());
    return [...fingerprints];
  });

  private readonly keyOf = (fingerprint: string): string =>
    `convoy-ledger:${hash('sha256', `${this.scope}\n${fingerprint}`, 'base64url')}`;

  private async attempt<T>(command: () => Promise<T>): Promise<T | undefined> {
    if (this.redis.status !== 'ready' || performance.now() < this.restsUntilMs) return undefined;
    try {
      const result = await command();
      if (this.isFailing) this.logger.info('Redis answers again');
      this.isFailing = false;
      return result;
    } catch (error) {
      this.rest(error);
      return undefined;
    }
  }

  private rest(error: unknown): void {
    if (!this.isFailing)
      this.logger.warn(`Redis cannot be used, so repeats go through Kafka: ${messageOf(error)}`);
    this.isFailing = true;
    this.restsUntilMs = performance.now() + REST_MS;
  }
}
