import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { run } from '../../src/platform/local-stack/child-process.js';
import { kafkaClasspath } from '../../src/platform/local-stack/kafka-programs.js';
import { findOrInstallProgram } from '../../src/platform/local-stack/programs.js';
import { OLDEST_JAVA } from '../../src/platform/local-stack/requirements.js';

type Bytes = string | Buffer | null;

export interface JavaRecord {
  key?: Bytes;
  value: Bytes;
  partition?: number;
  timestamp?: number | string;
  headers?: { name: string; value: Bytes }[];
}

export type JavaProducer = Awaited<ReturnType<JavaClient['producer']>>;

/** An event as JSON, keyed by its account unless `more` says otherwise. */
export function recordOf(event: { accountId: string }, more: Partial<JavaRecord> = {}): JavaRecord {
  return { key: event.accountId, value: JSON.stringify(event), ...more };
}

/** One JVM with any number of Kafka's own Java producers. It ends at the first command that fails. */
export class JavaClient {
  private readonly replies: AsyncIterator<string>;
  private readonly exited: Promise<unknown>;
  private stderr = '';

  private constructor(
    private readonly jvm: ChildProcessWithoutNullStreams,
    private readonly brokers: string,
  ) {
    this.replies = createInterface(jvm.stdout)[Symbol.asyncIterator]();
    this.exited = once(jvm, 'close');
    jvm.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    jvm.stdin.on('error', () => undefined);
  }

  static async start(brokers: string) {
    const options = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Dlog4j2.level=OFF'];
    const program = ['-cp', await kafkaClasspath(), 'test/support/JavaClient.java'];
    return new JavaClient(spawn(await javaWithCompiler(), [...options, ...program]), brokers);
  }

  /** What one `send` gives a partition becomes one batch, if `batch.size` allows. */
  async producer(settings: Record<string, string | number> = {}) {
    const config = { 'bootstrap.servers': this.brokers, 'linger.ms': 60_000, ...settings };
    const producer = await this.ask({ action: 'open', config });
    return {
      /** Gives the records' offsets. */
      send: (topic: string, records: JavaRecord[]): Promise<number[]> =>
        this.ask({ action: 'send', producer, topic, records: records.map(inBase64) }),
      begin: () => this.ask({ action: 'begin', producer }),
      commit: () => this.ask({ action: 'commit', producer }),
      abort: () => this.ask({ action: 'abort', producer }),
    };
  }

  transactionalProducer(settings: Record<string, string | number> = {}) {
    return this.producer({ 'transactional.id': randomUUID(), 'retry.backoff.ms': 5, ...settings });
  }

  addScramUser(mechanism: string, name: string, password: string) {
    const config = { 'bootstrap.servers': this.brokers };
    return this.ask({ action: 'addScramUser', config, mechanism, name, password });
  }

  async close() {
    this.jvm.kill('SIGKILL');
    await this.exited;
  }

  private async ask(command: object) {
    this.jvm.stdin.write(`${JSON.stringify(command)}\n`);
    const { done, value } = await this.replies.next();
    if (!done) return JSON.parse(value);
    await this.exited;
    throw new Error(`The Java client ended:\n${this.stderr}`);
  }
}

function inBase64({ key = null, value, headers, ...rest }: JavaRecord) {
  const encode = (bytes: Bytes) => (bytes === null ? null : Buffer.from(bytes).toString('base64'));
  return {
    ...rest,
    key: encode(key),
    value: encode(value),
    headers: headers?.map((header) => ({ ...header, value: encode(header.value) })),
  };
}

/** The broker runs on a bare runtime, which may not be able to run a source file. */
export function javaWithCompiler() {
  return findOrInstallProgram({
    name: 'java',
    condaPackage: 'openjdk=21',
    advice: `The tests need a JDK, ${OLDEST_JAVA} or later, or micromamba to install one.`,
    accept: async (program) => {
      const modules = await run({ program, args: ['--list-modules'] });
      return Number(/^jdk\.compiler@(\d+)/m.exec(modules)?.[1]) >= OLDEST_JAVA;
    },
  });
}
