import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { run, type Command } from './child-process.js';
import { readIfPresent } from './files.js';
import { freePort, LOOPBACK } from './free-port.js';
import { javaProgram, kafkaClasspath } from './kafka-programs.js';
import { endPreviousServer, startServer, type ServerOptions, type ServerProcess } from './server-process.js';

type Properties = Record<string, string | number | boolean>;

export interface KafkaBrokerOptions extends ServerOptions {
  /** Broker properties, over the defaults. */
  properties?: Properties;
  /** The default is a free port, chosen at each start. */
  controllerPort?: number;
  /** The nodes of one cluster share one, from `newClusterId()`, and must be started together. */
  clusterId?: string;
}

export interface KafkaBroker extends ServerProcess {
  /** `host:port` */
  address: string;
}

const LOGGING: Properties = {
  'appender.out.type': 'Console',
  'appender.out.name': 'out',
  'appender.out.layout.type': 'PatternLayout',
  'appender.out.layout.pattern': '[%d] %p %m (%c)%n',
  'rootLogger.level': 'WARN',
  'rootLogger.appenderRef.out.ref': 'out',
  // This logger says when the broker is ready.
  'logger.lifecycle.name': 'kafka.server.KafkaRaftServer',
  'logger.lifecycle.level': 'INFO',
};

export function newClusterId(): string {
  // Kafka's tools would read a leading dash as an option.
  return randomBytes(16).toString('base64url').replace(/^-/, 'A');
}

/** Starts one Apache Kafka node, broker and KRaft controller in one, and resolves when it takes requests. */
export async function startKafkaBroker(options: KafkaBrokerOptions): Promise<KafkaBroker> {
  const { port, signal, onProgress } = options;
  const directory = resolve(options.directory);
  await mkdir(directory, { recursive: true, mode: 0o700 });
  await endPreviousServer(directory);

  const program = await javaProgram(options);
  const classpath = await kafkaClasspath(options);
  const java = (...args: string[]): Command => ({
    program,
    args: ['-cp', classpath, '-Dlog4j2.configurationFile=log4j2.properties', ...args],
    cwd: directory,
    // Under an ASCII locale, Java cannot open a path with other characters in it.
    env: process.platform === 'linux' ? { ...process.env, LC_ALL: 'C.UTF-8' } : process.env,
  });

  onProgress?.(`Starting Kafka on ${LOOPBACK}:${port}`);
  const defaults = defaultProperties(port, options.controllerPort ?? (await freePort()));
  await writeProperties(join(directory, 'server.properties'), { ...defaults, ...options.properties });
  await writeProperties(join(directory, 'log4j2.properties'), LOGGING);

  if (!existsSync(join(directory, 'data', 'meta.properties'))) {
    const format = ['format', '-c', 'server.properties', '-t', options.clusterId ?? newClusterId()];
    await run(java('-XX:TieredStopAtLevel=1', 'kafka.tools.StorageTool', ...format, '--ignore-formatted'), {
      signal,
      failure: `Kafka could not format ${directory}`,
    });
  }

  const server = await startServer(
    {
      name: 'Kafka',
      command: java(
        '-Xms256m',
        '-Xmx768m',
        '-XX:+ExitOnOutOfMemoryError',
        'kafka.Kafka',
        'server.properties',
      ),
      stopSignal: 'SIGTERM',
      haltSignal: 'SIGKILL',
      isReady: async ({ logFile }) =>
        (await readIfPresent(logFile))?.includes('Kafka Server started') ?? false,
    },
    { ...options, directory },
  );
  return { ...server, address: `${LOOPBACK}:${port}` };
}

function defaultProperties(port: number, controllerPort: number): Properties {
  return {
    'process.roles': 'broker,controller',
    'node.id': 1,
    // A static quorum is not stored with the data, so the controller's port may change between starts.
    'controller.quorum.voters': `1@${LOOPBACK}:${controllerPort}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${LOOPBACK}:${port},CONTROLLER://${LOOPBACK}:${controllerPort}`,
    // Relative, because Kafka would split an absolute path at any comma in it.
    'log.dirs': 'data',
    'auto.create.topics.enable': false,
    'group.initial.rebalance.delay.ms': 0,
    // A lone broker has no replica to lean on: what it acknowledges must be on disk.
    'log.flush.interval.messages': 1,
    'offsets.topic.num.partitions': 3,
    'offsets.topic.replication.factor': 1,
    'transaction.state.log.num.partitions': 3,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'log.cleaner.dedupe.buffer.size': 16 * 1024 * 1024,
    // A start and a clean stop each wait for a heartbeat or two.
    'broker.heartbeat.interval.ms': 500,
  };
}

function writeProperties(file: string, properties: Properties): Promise<void> {
  // Java reads these files as Latin-1, with backslash escapes.
  const escape = (text: string) =>
    text.replace(/[^ -~]|\\/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const lines = Object.entries(properties).map(([name, value]) => `${name}=${escape(String(value))}\n`);
  return writeFile(file, lines.join(''), { mode: 0o600 });
}
