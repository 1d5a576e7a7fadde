import { applyDecorators, Catch, type RpcExceptionFilter, UseFilters } from '@nestjs/common';
import { type CustomTransportStrategy, MessagePattern, Server } from '@nestjs/microservices';
import { lastValueFrom, type Observable, throwError } from 'rxjs';
import type { Settings } from '../config/settings.js';
import type { BatchMetrics } from './batch-metrics.js';
import { BatchConsumer } from './consumer/batch-consumer.js';
import type { MemberContext } from './consumer/group-member.js';
import type { BatchHandler, BatchResult, Subscription } from './subscription.js';

const BATCH_TRANSPORT = Symbol('batch transport');

interface Extras {
  readonly subscriptionOf: (settings: Settings) => Subscription;
  readonly maxRecords: number;
}

/** Nest would replace a handler's error with a blank one, and the transport acts on its kind. */
@Catch()
class KeepError implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/** Marks a controller's method as the `handle` of a BatchHandler. */
export function HandlesBatches(
  name: string,
  subscriptionOf: Extras['subscriptionOf'],
  maxRecords = 20_000,
): MethodDecorator {
  return applyDecorators(
    MessagePattern(name, BATCH_TRANSPORT, { subscriptionOf, maxRecords }),
    UseFilters(new KeepError()),
  );
}

/** Nest's own Kafka transport takes one message at a time, and reads its numbers through doubles. */
export class BatchTransport extends Server implements CustomTransportStrategy {
  override readonly transportId = BATCH_TRANSPORT;
  private consumers: BatchConsumer[] | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly context: MemberContext,
    private readonly metrics: BatchMetrics,
  ) {
    super();
  }

  assertConsuming(): void {
    if (!this.consumers) throw new Error('starting');
    for (const { subscription, trouble } of this.consumers) {
      if (trouble !== null) throw new Error(`${subscription.topic}: ${trouble}`);
    }
  }

  listen(listening: () => void): void {
    this.consumers = [...this.messageHandlers.values()].map((method) => {
      const { subscriptionOf, maxRecords } = method.extras as Extras;
      const handle: BatchHandler['handle'] = async (batch) =>
        (await lastValueFrom(this.transformToObservable(await method(batch)))) as BatchResult;
      const subscription = subscriptionOf(this.settings);
      return new BatchConsumer(
        subscription,
        { handle: this.metrics.measuring(subscription.topic, handle), maxRecords },
        this.context,
      );
    });
    listening();
  }

  async close(): Promise<void> {
    await Promise.all((this.consumers ?? []).map((consumer) => consumer.stop()));
  }

  on(): never {
    throw new Error('The batch transport emits no events');
  }

  unwrap(): never {
    throw new Error('The batch transport has no single client to unwrap');
  }
}
