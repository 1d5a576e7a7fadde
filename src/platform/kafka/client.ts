import { readFileSync } from 'node:fs';
import kafkajs, { Kafka, type SASLOptions } from 'kafkajs';
import { UserError } from '../../kernel/user-error.js';
import type { Settings } from '../config/settings.js';
import { mendIdleTimer } from './mends/idle-timer.js';
import { mendReconnect } from './mends/reconnect.js';

export function createKafka(settings: Settings): Kafka {
  const brokers = settings.KAFKA_BROKERS;
  if (brokers === undefined) throw new UserError('KAFKA_BROKERS is required.');
  mendIdleTimer();
  mendReconnect();
  const read = (path: string | undefined): Buffer | undefined =>
    path === undefined ? undefined : readFileSync(path);
  const mechanism = settings.KAFKA_SASL_MECHANISM;
  return new Kafka({
    clientId: 'convoy-ledger',
    brokers: brokers.split(',').map((broker) => broker.trim()),
    ssl: settings.KAFKA_TLS && {
      ca: read(settings.KAFKA_TLS_CA_FILE),
      cert: read(settings.KAFKA_TLS_CERT_FILE),
      key: read(settings.KAFKA_TLS_KEY_FILE),
    },
    sasl:
      mechanism &&
      ({
        mechanism,
        username: settings.KAFKA_SASL_USERNAME,
        password: settings.KAFKA_SASL_PASSWORD,
      } as SASLOptions),
    connectionTimeout: 5_000,
    requestTimeout: 15_000,
    retry: { retries: 4, initialRetryTime: 100 },
    // Whatever kafkajs cannot get over, it throws, and the caller logs it once.
    logLevel: kafkajs.logLevel.NOTHING,
  });
}
