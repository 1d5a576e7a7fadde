import type { Kafka } from 'kafkajs';
import { type Address, type BrokerLink, errorOfCode, linkMaker } from '../mends/broker-link.js';

/** How soon added partitions are noticed; the Java client's default. */
const MAX_AGE_MS = 5 * 60_000;
const LEADER_NOT_AVAILABLE = 5;

/** Which broker leads each partition, and the producer's connections to them. */
export class ProducerRoutes {
  private readonly makeLink: (address?: Address) => BrokerLink;
  private readonly links = new Map<number | 'any', BrokerLink>();
  private readonly topics = new Map<string, { leaders: Map<number, number>; expiresAt: number }>();
  private brokers = new Map<number, Address>();
  private turn = 0;

  constructor(kafka: Kafka) {
    this.makeLink = linkMaker(kafka);
  }

  /** Makes sure that the topic's partitions are known, and returns how many there are. */
  async learn(topic: string): Promise<number> {
    const known = this.topics.get(topic);
    if (known && known.expiresAt > performance.now()) return known.leaders.size;

    const { brokers, topicMetadata } = await this.anyBroker().ask((broker) => broker.metadata([topic]));
    this.brokers = new Map(brokers.map(({ nodeId, host, port }) => [nodeId, { host, port }]));
    const [found] = topicMetadata;
    if (found?.topicErrorCode) throw topicError(topic, found.topicErrorCode);
    if (!found?.partitionMetadata.length) throw topicError(topic, LEADER_NOT_AVAILABLE);
    const leaders = new Map(found.partitionMetadata.map(({ partitionId, leader }) => [partitionId, leader]));
    this.topics.set(topic, { leaders, expiresAt: performance.now() + MAX_AGE_MS });
    return leaders.size;
  }

  leaderOf(topic: string, partition: number): BrokerLink | Error {
    const nodeId = this.topics.get(topic)?.leaders.get(partition) ?? -1;
    const address = this.brokers.get(nodeId);
    return address ? this.link(nodeId, () => address) : topicError(topic, LEADER_NOT_AVAILABLE);
  }

  /** Each new connection tries another broker: the bootstrap list takes turns with those that Kafka has named. */
  anyBroker(): BrokerLink {
    return this.link('any', () => {
      const turn = this.turn++;
      return turn % 2 === 0 ? undefined : [...this.brokers.values()][(turn >> 1) % this.brokers.size];
    });
  }

  /** Fails whatever waits for a reply, and forgets the leaders. */
  reset(why: string): void {
    for (const link of this.links.values()) link.cut(why);
    this.links.clear();
    this.topics.clear();
  }

  private link(name: number | 'any', address: () => Address | undefined): BrokerLink {
    let link = this.links.get(name);
    if (!link || link.isCut) this.links.set(name, (link = this.makeLink(address())));
    return link;
  }
}

export function topicError(topic: string, code: number): Error {
  const error = errorOfCode(code);
  error.message = `topic ${topic}: ${error.message}`;
  return error;
}
