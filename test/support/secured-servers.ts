import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startKafkaBroker } from '../../src/platform/local-stack/kafka-broker.js';
import { startPostgresServer } from '../../src/platform/local-stack/postgres-server.js';
import { postgresUser } from '../../src/platform/local-stack/postgres-user.js';
import { type Certificates, createCertificates } from './certificates.js';
import { JavaClient } from './java-client.js';
import { freePort } from './wait.js';

/** Each user is named after its mechanism. `=` and `,` have a meaning in SCRAM's messages. */
export const SASL_PASSWORDS = {
  plain: 'plain-secret=,+/ é',
  'scram-sha-256': 'scram-256-secret=,+/ é',
  'scram-sha-512': 'scram-512-secret=,+/ é',
};

export type SecuredServers = Awaited<ReturnType<typeof startSecuredServers>>;
type Ports = Record<'PLAINTEXT' | 'CONTROLLER' | 'TLS' | 'MUTUAL' | 'SASL' | 'POSTGRES', number>;

/**
 * A Kafka that enforces ACLs, and a PostgreSQL that wants TLS of all but its superuser. `kafkaBrokers` and
 * `databaseUrl` are the administrator's ways in.
 */
export async function startSecuredServers() {
  const directory = await mkdtemp(join(tmpdir(), 'convoy-ledger-secured-'));
  const certificates = await createCertificates(join(directory, 'certificates'));
  const free = new Set<number>();
  while (free.size < 6) free.add(await freePort());
  const [PLAINTEXT, CONTROLLER, TLS, MUTUAL, SASL, POSTGRES] = free;
  const ports = { PLAINTEXT, CONTROLLER, TLS, MUTUAL, SASL, POSTGRES } as Ports;

  const kafkaBrokers = `127.0.0.1:${ports.PLAINTEXT}`;
  const starting = [
    startKafka(join(directory, 'kafka'), ports, certificates),
    startPostgres(directory, ports.POSTGRES, certificates),
  ] as const;
  const stop = async () => {
    await Promise.allSettled(starting.map(async (server) => (await server).stop()));
    await rm(directory, { recursive: true, force: true });
  };
  const java = await JavaClient.start(kafkaBrokers);
  try {
    const [, { databaseUrl }] = await Promise.all(starting);
    for (const name of ['scram-sha-256', 'scram-sha-512'] as const)
      await java.addScramUser(name.toUpperCase(), name, SASL_PASSWORDS[name]);
    return { kafkaBrokers, databaseUrl, ports, certificates, stop };
  } catch (error) {
    await stop();
    throw error;
  } finally {
    await java.close();
  }
}

function startKafka(directory: string, ports: Ports, { authority, server }: Certificates) {
  const listeners = (host: string, names: (keyof Ports)[]) =>
    names.map((name) => `${name}://${host}:${ports[name]}`);
  const secured: (keyof Ports)[] = ['TLS', 'MUTUAL', 'SASL'];
  const scramLogin = 'org.apache.kafka.common.security.scram.ScramLoginModule required;';
  return startKafkaBroker({
    directory,
    port: ports.PLAINTEXT,
    controllerPort: ports.CONTROLLER,
    properties: {
      listeners: listeners('127.0.0.1', ['PLAINTEXT', 'CONTROLLER', ...secured]).join(),
      'advertised.listeners': [
        ...listeners('127.0.0.1', ['PLAINTEXT']),
        ...listeners('localhost', secured),
      ].join(),
      'listener.security.protocol.map':
        'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,TLS:SSL,MUTUAL:SSL,SASL:SASL_SSL',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': server.bundle,
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': authority.cert,
      'listener.name.mutual.ssl.client.auth': 'required',
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
      'listener.name.sasl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_plain="${SASL_PASSWORDS.plain}";`,
      'listener.name.sasl.scram-sha-256.sasl.jaas.config': scramLogin,
      'listener.name.sasl.scram-sha-512.sasl.jaas.config': scramLogin,
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS',
    },
  });
}

async function startPostgres(directory: string, port: number, { authority, server }: Certificates) {
  const accessRules = join(directory, 'pg_hba.conf');
  await writeFile(
    accessRules,
    `host    all ledger    127.0.0.1/32 scram-sha-256
     hostssl all certified 127.0.0.1/32 cert
     hostssl all all       127.0.0.1/32 scram-sha-256\n`,
  );
  // PostgreSQL refuses a key that is not its own.
  await (await postgresUser([directory], {})).adopt(server.key);
  return startPostgresServer({
    directory: join(directory, 'postgres'),
    port,
    settings: {
      ssl: 'on',
      ssl_cert_file: server.cert,
      ssl_key_file: server.key,
      ssl_ca_file: authority.cert,
      hba_file: accessRules,
      shared_buffers: '32MB',
    },
  });
}
