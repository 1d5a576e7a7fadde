import { join, resolve } from 'node:path';
import { messageOf, UserError } from '../../kernel/user-error.js';
import { lockDataDir } from './data-dir-lock.js';
import { explainFileFault, hasCode } from './files.js';
import { tryPort } from './free-port.js';
import { startKafkaBroker } from './kafka-broker.js';
import { startPostgresServer } from './postgres-server.js';
import { endPreviousServer, type ServerProcess } from './server-process.js';

export interface LocalStackOptions {
  dataDir: string;
  kafkaPort: number;
  postgresPort: number;
  onProgress?: (message: string) => void;
  /** A server ended by itself after the start. The other runs on until `stop()`. */
  onCrash?: (error: Error) => void;
  /** Cancels the start, which then rejects with the signal's reason. A stack that has started ignores it. */
  signal?: AbortSignal;
}

export interface LocalStack {
  kafkaBrokers: string;
  databaseUrl: string;
  stop(): Promise<void>;
}

/** Starts Kafka and PostgreSQL under `dataDir`. If this rejects, neither is left running. */
export async function startLocalStack(options: LocalStackOptions): Promise<LocalStack> {
  const { kafkaPort, postgresPort, onProgress } = options;
  options.signal?.throwIfAborted();
  const dataDir = resolve(options.dataDir);
  const [kafkaDir, postgresDir] = [join(dataDir, 'kafka'), join(dataDir, 'postgres')];
  const unlock = await lockDataDir(dataDir).catch(explainFileFault);

  const starts: Promise<ServerProcess>[] = [];
  let stopping: Promise<void> | undefined;
  const stopAll = async () => {
    await Promise.allSettled(starts.map(async (start) => (await start).stop()));
    await unlock();
  };

  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
  let started = false;
  // One server may crash while the other is still starting, and that is a failed start.
  const onCrash = (error: Error) => (started ? options.onCrash?.(error) : failure.abort(error));

  try {
    // First, so that an orphan of ours is not reported as a stranger on the port.
    await Promise.all([endPreviousServer(kafkaDir), endPreviousServer(postgresDir)]);
    await checkPorts(kafkaPort, postgresPort);

    const shared = { onProgress, onCrash, signal };
    const kafkaStart = startKafkaBroker({ directory: kafkaDir, port: kafkaPort, ...shared });
    const postgresStart = startPostgresServer({ directory: postgresDir, port: postgresPort, ...shared });
    starts.push(kafkaStart, postgresStart);
    const [kafka, postgres] = await Promise.all([kafkaStart, postgresStart]);
    signal.throwIfAborted();

    started = true;
    onProgress?.('Kafka and PostgreSQL are ready');
    return {
      kafkaBrokers: kafka.address,
      databaseUrl: postgres.databaseUrl,
      stop: () => (stopping ??= stopAll()),
    };
  } catch (error) {
    failure.abort(error);
    await stopAll();
    return explainFileFault(error);
  }
}

async function checkPorts(kafkaPort: number, postgresPort: number): Promise<void> {
  if (kafkaPort === postgresPort) {
    throw new UserError(
      `LOCAL_KAFKA_PORT and LOCAL_POSTGRES_PORT are both ${kafkaPort}. Change one of them.`,
    );
  }
  const faults: string[] = [];
  for (const [server, port, setting] of [
    ['Kafka', kafkaPort, 'LOCAL_KAFKA_PORT'],
    ['PostgreSQL', postgresPort, 'LOCAL_POSTGRES_PORT'],
  ] as const) {
    await tryPort(port).catch((error: unknown) => {
      const fault = hasCode(error, 'EADDRINUSE')
        ? 'is already in use'
        : `cannot be used (${messageOf(error)})`;
      faults.push(`Port ${port}, for ${server}, ${fault}. Set ${setting} to a free port.`);
    });
  }
  if (faults.length > 0) throw new UserError(faults.join('\n'));
}
