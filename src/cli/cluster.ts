import type { Admin, Kafka } from 'kafkajs';
import type { Settings } from '../platform/config/settings.js';
import { createKafka } from '../platform/kafka/client.js';
import { withAdmin } from '../platform/kafka/topics.js';

export interface Cluster {
  readonly kafka: Kafka;
  readonly admin: Admin;
  readonly maxInflatedBytes: number;
}

export function withCluster<T>(settings: Settings, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const kafka = createKafka(settings);
  const maxInflatedBytes = settings.KAFKA_MAX_INFLATED_MIB * 2 ** 20;
  return withAdmin(kafka, (admin) => work({ kafka, admin, maxInflatedBytes }));
}
