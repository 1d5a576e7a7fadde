import { JsonNode } from '../../kernel/json-node.js';
import { type Delivery, encodeDelivery, isKey } from '../domain/delivery.js';
import type { Template } from '../domain/template.js';

const MAX_HEADER_LENGTH = 1024;
/** A key that repeats a long text for each item of a list could be far larger than its body. */
const MAX_COMPOSED_LENGTH = 2 ** 20;

export interface Request {
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: Buffer;
}

/** Why a request is not the sender's; or that it is, with the scheme's own key if it has one. */
export type Verdict = { readonly refusal: string } | { readonly key: string | null };

/** The port to a sender's way of signing. */
export type Verifier = (request: Request, nowMs: number) => Verdict;

export interface Sender {
  readonly verify: Verifier;
  readonly key: Template | null;
  readonly keptHeaders: readonly string[];
}

/** The port to the deliveries topic. */
export interface DeliveryLog {
  append(key: string, record: Buffer): Promise<unknown>;
}

/** The port to a cache of what the log is known to have. It may forget, and never fails. */
export interface Registry {
  has(fingerprint: string): Promise<boolean>;
  add(fingerprint: string): void;
}

export type Digest = (content: string | Uint8Array) => string;

export type Receipt = 'accepted' | 'repeat' | 'unknown_source' | { readonly refusal: string };

/** One key's deliveries share a partition, and so are stored in their order. */
export function appendDelivery(log: DeliveryLog, delivery: Delivery): Promise<unknown> {
  return log.append(`${delivery.source}:${delivery.key}`, encodeDelivery(delivery));
}

export class ReceiveDelivery {
  constructor(
    private readonly senders: ReadonlyMap<string, Sender>,
    private readonly log: DeliveryLog,
    private readonly registry: Registry | null,
    private readonly digestOf: Digest,
  ) {}

  async receive(source: string, request: Request, nowMs: number): Promise<Receipt> {
    const sender = this.senders.get(source);
    if (!sender) return 'unknown_source';
    const verdict = sender.verify(request, nowMs);
    if ('refusal' in verdict) return verdict;

    const { body } = request;
    const headers = keptHeaders(sender, request);
    // With no key, only equal bodies are taken for repeats: a delivery is never refused for what it holds.
    const wanted = sender.key ? composedKey(sender.key, body, headers) : verdict.key;
    const key = wanted !== null && isKey(wanted) ? wanted : `sha256:${this.digestOf(wanted ?? body)}`;

    const fingerprint = this.registry ? `${source}:${this.digestOf(body)}:${key}` : '';
    if (this.registry && (await this.registry.has(fingerprint))) return 'repeat';
    await appendDelivery(this.log, { source, key, receivedAtMs: nowMs, headers, body });
    // Written first, a crash before Kafka's acknowledgement would make every retry look like a repeat.
    this.registry?.add(fingerprint);
    return 'accepted';
  }
}

function keptHeaders(sender: Sender, { headers }: Request): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const name of sender.keptHeaders) {
    const value = headers[name];
    if (typeof value === 'string' && value.length <= MAX_HEADER_LENGTH) kept[name] = value;
  }
  return kept;
}

function composedKey(template: Template, body: Buffer, headers: Record<string, string>): string | null {
  const root = JsonNode.parse(body);
  const parts = template.fillEach({ root: typeof root === 'string' ? undefined : root, headers });
  if (parts.length === 0 || !parts.every((part) => typeof part === 'string')) return null;
  return parts.reduce((sum, { length }) => sum + length, 0) <= MAX_COMPOSED_LENGTH ? parts.join() : null;
}
