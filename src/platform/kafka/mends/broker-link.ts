/*
 * kafkajs's producer cannot keep the promise that an acknowledged record is written, once:
 * - after a failed send it rolls its sequence back, so Kafka takes the next, different batch for a repeat;
 * - a retry skips a broker that has answered, even if a failed partition has since moved to it;
 * - it retries in nested loops that no deadline or disconnect stops.
 * So the producer uses the layer below, which has the protocol, TLS and SASL, and neither retries nor sequences.
 */
import type { Socket } from 'node:net';
import type { ISocketFactory, Kafka, Logger } from 'kafkajs';
import protocolErrors from 'kafkajs/src/protocol/error.js';
import { mendIdleTimer } from './idle-timer.js';
import { encodeProduce, type ProduceRequest, type ProducerId } from './produce-request.js';

const PRODUCE = 0;
const METADATA = 3;

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Metadata {
  readonly brokers: readonly (Address & { nodeId: number })[];
  readonly topicMetadata: readonly {
    topic: string;
    topicErrorCode: number;
    partitionMetadata: readonly { partitionId: number; leader: number }[];
  }[];
}

export interface ProduceReply {
  readonly topics: readonly {
    topicName: string;
    partitions: readonly { partition: number; errorCode: number; baseOffset: string }[];
  }[];
}

export interface BareBroker {
  connect(): Promise<void>;
  metadata(topics: readonly string[]): Promise<Metadata>;
  initProducerId(request: { transactionTimeout: number }): Promise<ProducerId>;
  produce(request: ProduceRequest): Promise<ProduceReply>;
  connectionPool: { send<Reply>(exchange: object): Promise<Reply> };
  lookupRequest: (apiKey: number, versions: unknown) => (fields: unknown) => Exchange;
}

interface Exchange {
  request: { encode(): unknown };
  response: { parse(decoded: unknown): unknown };
}

interface ConnectionPool {
  pool: { socketFactory: ISocketFactory; logError(): void }[];
}

interface Cluster {
  rootLogger: Logger;
  connectionPoolBuilder: { build(address?: Address): Promise<ConnectionPool> };
  brokerPool: { createBroker(options: { connectionPool: ConnectionPool; logger: Logger }): BareBroker };
}

/** Makes links with the client's own settings. With no address, each goes to the next of its bootstrap brokers. */
export function linkMaker(kafka: Kafka): (address?: Address) => BrokerLink {
  mendIdleTimer();
  const key = Object.getOwnPropertySymbols(kafka).find(
    ({ description }) => description === 'private:Kafka:createCluster',
  );
  const createCluster = key && (kafka as unknown as Record<symbol, (options: object) => Cluster>)[key];
  if (!createCluster) throw new Error('The Kafka client must be kafkajs 2.2.4.');
  const cluster = createCluster({ allowAutoTopicCreation: false, maxInFlightRequests: 1 });
  return (address) => new BrokerLink(cluster, address);
}

export function errorOfCode(code: number): Error {
  return protocolErrors.createErrorFromCode(code);
}

/** One connection to one broker. Once cut, from either end, it stays cut and nothing of it goes on running. */
export class BrokerLink {
  private broker: Promise<BareBroker> | undefined;
  private socket: Socket | undefined;
  private cutBy: Error | undefined;
  private readonly waiting = new Set<(error: Error) => void>();

  constructor(
    private readonly cluster: Cluster,
    private readonly address: Address | undefined,
  ) {}

  get isCut(): boolean {
    return this.cutBy !== undefined;
  }

  ask<T>(question: (broker: BareBroker) => T | Promise<T>): Promise<T> {
    if (this.cutBy) return Promise.reject(this.cutBy);
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      (this.broker ??= this.open())
        .then(question)
        .finally(() => this.waiting.delete(reject))
        .then(resolve, reject);
    });
  }

  /** Unlike kafkajs's disconnect, this waits for no reply. */
  cut(why: string): void {
    if (this.cutBy) return;
    this.cutBy = Object.assign(new Error(why), { retriable: true });
    for (const reject of this.waiting) reject(this.cutBy);
    // Only an error makes kafkajs drop the connection's requests and timers.
    this.socket?.destroy(this.cutBy);
  }

  private async open(): Promise<BareBroker> {
    const connectionPool = await this.cluster.connectionPoolBuilder.build(this.address);
    for (const connection of connectionPool.pool) {
      connection.socketFactory = this.watched(connection.socketFactory);
      // Every failure reaches the caller, who decides what to log.
      connection.logError = () => undefined;
    }
    const broker = this.cluster.brokerPool.createBroker({ connectionPool, logger: this.cluster.rootLogger });
    await broker.connect();
    mendExchanges(broker);
    return broker;
  }

  private watched(createSocket: ISocketFactory): ISocketFactory {
    return (target) => {
      // kafkajs would reconnect by itself, with the half-read reply of the last socket still in its buffer.
      if (this.socket) this.cut('the connection was closed');
      if (this.cutBy) throw this.cutBy;
      const broker = `${target.host}:${target.port}`;
      this.socket = createSocket(target)
        .on('error', (error: NodeJS.ErrnoException) =>
          this.cut(`${broker}: ${error.message || String(error.code)}`),
        )
        .on('end', () => this.cut(`${broker} closed the connection`));
      return this.socket;
    };
  }
}

function mendExchanges(broker: BareBroker): void {
  const lookup = broker.lookupRequest;
  broker.lookupRequest = (apiKey, versions) => (fields) => {
    const exchange = lookup(apiKey, versions)(fields);
    if (apiKey !== PRODUCE && apiKey !== METADATA) return exchange;
    const { request, response } = exchange;
    return {
      request:
        apiKey === PRODUCE ? { ...request, encode: () => encodeProduce(fields as ProduceRequest) } : request,
      // kafkajs throws a reply's first error code, and so hides the partitions that were written, or have a leader.
      response: { ...response, parse: (decoded) => decoded },
    };
  };
}
