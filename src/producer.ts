// What other Node services import as `convoy-ledger/producer`. It must not load Nest, TypeORM or pg.
import { types } from 'node:util';
import { Kafka, type KafkaConfig, logLevel } from 'kafkajs';
import { type Currencies, knownCurrencies } from './kernel/currencies.js';
import { describeFaults, type Fault } from './kernel/json-fields.js';
import type { Source } from './kernel/records.js';
import { messageOf } from './kernel/user-error.js';
import type { EventType } from './ledger/domain/account-event.js';
import { isInvalid, parseEvent } from './ledger/domain/parse-event.js';
import { OrderedProducer, type OrderedProducerOptions } from './platform/kafka/producer/ordered-producer.js';

export {
  NotAcknowledgedError,
  type NotAcknowledgedReason,
} from './platform/kafka/producer/not-acknowledged-error.js';
export type { EventType, Fault, Source };

/** A bigint, a string of digits or a safe integer. Any other number is refused, never rounded. */
export type Integer = bigint | string | number;

export interface LedgerEvent {
  readonly accountId: string | number | bigint;
  /** 1, 2, 3, … per account; or `'none'`, with an `eventId`. */
  readonly sequence: Integer;
  readonly type: EventType | Uppercase<EventType>;
  readonly amountMinor?: Integer | null;
  readonly currency?: string | null;
  readonly holdId?: string | number | bigint | null;
  /** False keeps the rest of the hold after a capture. */
  readonly final?: boolean | null;
  /** A reversal names an earlier entry by one of these. */
  readonly reverses?: Integer | null;
  readonly reversesEventId?: string | number | bigint | null;
  /** The sender's own balance after this event. */
  readonly expectedBalanceMinor?: Integer | null;
  readonly eventId?: string | number | bigint | null;
  /** A Date, an RFC 3339 time with an offset, or Unix time in seconds or milliseconds. */
  readonly occurredAt?: Date | string | number | null;
  readonly reference?: string | null;
  readonly metadata?: object | null;
  readonly force?: boolean | null;
}

export interface ProducerOptions
  extends OrderedProducerOptions, Pick<KafkaConfig, 'clientId' | 'ssl' | 'sasl'> {
  /** `host:port` of one or more brokers: a list, or comma-separated. */
  readonly brokers: readonly string[] | string;
  /** Default: `bank.account-events`. */
  readonly topic?: string;
  /** Decimal places by code, as in the service's `EXTRA_CURRENCIES`: `{ USDC: 6 }`. */
  readonly extraCurrencies?: Readonly<Record<string, number>>;
}

export interface Producer {
  /** Resolves once Kafka has acknowledged the event. Rejects with InvalidEventError or NotAcknowledgedError. */
  readonly publish: (event: LedgerEvent) => Promise<Source>;
  /** Sends what is waiting, then disconnects. */
  readonly close: () => Promise<void>;
}

/** The ledger would have quarantined the event, so it was not sent. */
export class InvalidEventError extends Error {
  override readonly name = 'InvalidEventError';
  readonly code = 'invalid_event';

  constructor(readonly faults: readonly Fault[]) {
    super(`Invalid event: ${describeFaults(faults)}.`);
  }
}

/** Without this, a producer far from its brokers would have kafkajs's one second for TCP and TLS. */
const CONNECTION_TIMEOUT_MS = 10_000;
const HOST_AND_PORT = /^[^\s:/]+:\d+$/;

export function createProducer(options: ProducerOptions): Producer {
  const { topic = 'bank.account-events', clientId = 'convoy-ledger-producer', ssl, sasl } = options;
  const currencies = knownCurrencies(options.extraCurrencies);
  const kafka = new Kafka({
    brokers: brokerList(options.brokers),
    clientId,
    ssl,
    sasl,
    connectionTimeout: CONNECTION_TIMEOUT_MS,
    logLevel: logLevel.NOTHING,
  });
  const producer = new OrderedProducer(kafka, options);
  return {
    publish(event) {
      const record = toRecord(event, currencies);
      return record instanceof Error
        ? Promise.reject(record)
        : producer.send(topic, record.key, record.value);
    },
    close: () => producer.close(),
  };
}

function brokerList(brokers: ProducerOptions['brokers'] | undefined): string[] {
  const list = (typeof brokers === 'string' ? brokers.split(',') : (brokers ?? [])).map((broker) =>
    broker.trim(),
  );
  if (list.length > 0 && list.every((broker) => HOST_AND_PORT.test(broker))) return list;
  throw new TypeError('brokers must name at least one broker, each as host:port.');
}

function toRecord(
  event: unknown,
  currencies: Currencies,
): { key: string; value: Buffer } | InvalidEventError {
  const faults: Fault[] = [];
  let value: Buffer;
  try {
    value = Buffer.from(toJson(event, faults));
  } catch (error) {
    return new InvalidEventError([
      { field: null, message: `cannot be written as JSON: ${messageOf(error)}` },
    ]);
  }
  const parsed = parseEvent(value, currencies);
  if (isInvalid(parsed)) {
    faults.push(...parsed.faults.filter(({ field }) => !faults.some((fault) => fault.field === field)));
  } else if (faults.length === 0) {
    return { key: parsed.accountId, value };
  }
  return new InvalidEventError(faults);
}

/** Adds to `faults` what the JSON would no longer show: a rounded number, or a value that turns into null. */
function toJson(event: unknown, faults: Fault[]): string {
  if (typeof event !== 'object' || event === null || Array.isArray(event)) return 'null';
  const fields: Record<string, unknown> = { ...event };
  for (const field in fields) {
    const value = fields[field];
    if (typeof value === 'bigint') {
      fields[field] = value.toString();
    } else if (typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
      faults.push({ field, message: `is ${value}, which is not a safe integer: pass a bigint or a string` });
    } else if (types.isDate(value) && Number.isNaN(value.getTime())) {
      faults.push({ field, message: 'is an invalid Date' });
    }
  }
  try {
    return JSON.stringify(fields);
  } catch {
    // A replacer is slow, so only an event with a nested bigint pays for one.
    return JSON.stringify(fields, (_, value: unknown) =>
      typeof value === 'bigint' ? value.toString() : value,
    );
  }
}
