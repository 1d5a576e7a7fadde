import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { run, type Supervision } from './child-process.js';
import { cacheDirectory, ignoring } from './files.js';
import { findOrInstallProgram, pathDirectories } from './programs.js';
import { OLDEST_JAVA, REQUIREMENTS_ADVICE as advice } from './requirements.js';

export const KAFKA_VERSION = '4.1.1';
const LOG4J_VERSION = '2.24.3';
// Named in full: with a prefix, Maven reports any network fault as an unknown plugin.
const COPY_JARS = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';

const dependency = (group: string, artifact: string, version: string) =>
  `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>convoy-ledger</groupId><artifactId>local-kafka</artifactId><version>1</version>
  <dependencies>
    ${dependency('org.apache.kafka', 'kafka_2.13', KAFKA_VERSION)}
    ${dependency('org.apache.logging.log4j', 'log4j-slf4j-impl', LOG4J_VERSION)}
    ${dependency('org.apache.logging.log4j', 'log4j-core', LOG4J_VERSION)}
    ${dependency('org.apache.logging.log4j', 'log4j-api', LOG4J_VERSION)}
  </dependencies>
</project>`;

export function javaProgram(supervision: Supervision = {}): Promise<string> {
  const { JAVA_HOME } = process.env;
  return findOrInstallProgram(
    {
      name: 'java',
      condaPackage: 'openjdk=21',
      advice,
      directories: [...(JAVA_HOME ? [join(JAVA_HOME, 'bin')] : []), ...pathDirectories()],
      accept: async (java) => Number(await javaProperty(java, 'java.specification.version')) >= OLDEST_JAVA,
    },
    supervision,
  );
}

/** The classpath of Apache Kafka's broker and Java client. Maven fetches the jars the first time. */
export async function kafkaClasspath(supervision: Supervision = {}): Promise<string> {
  const jars = cacheDirectory(`kafka-${KAFKA_VERSION}-log4j-${LOG4J_VERSION}`);
  if (!existsSync(jars)) await downloadJars(jars, supervision);
  return join(jars, '*');
}

async function downloadJars(destination: string, supervision: Supervision): Promise<void> {
  const javaHome = await javaProperty(await javaProgram(supervision), 'java.home');
  const maven = await findOrInstallProgram({ name: 'mvn', condaPackage: 'maven', advice }, supervision);
  supervision.onProgress?.(`Downloading Apache Kafka ${KAFKA_VERSION} with Maven (once)`);

  await mkdir(dirname(destination), { recursive: true });
  const staging = await mkdtemp(`${destination}.partial-`);
  try {
    await writeFile(join(staging, 'pom.xml'), POM);
    await run(
      {
        program: maven,
        args: ['-q', '-B', '--strict-checksums', COPY_JARS, '-DoutputDirectory=libs'],
        cwd: staging,
        env: { ...process.env, JAVA_HOME: javaHome },
      },
      { signal: supervision.signal, failure: 'Maven could not download Kafka' },
    );
    // If the directory is there by now, another process has filled it with the same jars.
    await rename(join(staging, 'libs'), destination).catch(ignoring('ENOTEMPTY', 'EEXIST'));
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

async function javaProperty(java: string, name: string): Promise<string | undefined> {
  const settings = await run({ program: java, args: ['-XshowSettings:properties', '-version'] });
  return new RegExp(`^\\s*${name} = (.*)$`, 'm').exec(settings)?.[1];
}
