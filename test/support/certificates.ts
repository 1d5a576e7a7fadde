import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../../src/platform/local-stack/child-process.js';
import { findOrInstallProgram } from '../../src/platform/local-stack/programs.js';

/** Paths of PEM files. */
export interface Identity {
  cert: string;
  key: string;
  /** The key and then the certificate, as Kafka wants them. */
  bundle: string;
}

export type Certificates = Awaited<ReturnType<typeof createCertificates>>;

/** An authority, a server for `localhost` only, a client named `certified`, and a stranger who signs itself. */
export async function createCertificates(directory: string) {
  const program = await findOrInstallProgram({
    name: 'openssl',
    condaPackage: 'openssl',
    advice: 'The tests need OpenSSL 3, or micromamba to install it.',
    // Older ones, and the LibreSSL of macOS, cannot sign with `req`.
    accept: async (program) => /^OpenSSL [3-9]/.test(await run({ program, args: ['version'] })),
  });
  await mkdir(directory);

  async function issue(name: string, issuer: Identity | null, ...extensions: string[]): Promise<Identity> {
    const path = (kind: string) => join(directory, `${name}.${kind}.pem`);
    const identity = { cert: path('cert'), key: path('key'), bundle: path('bundle') };
    const args = [
      ...'req -x509 -config /dev/null -days 2 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256'.split(' '),
      ...['-subj', `/CN=${name}`, '-keyout', identity.key, '-out', identity.cert],
      ...(issuer ? ['-CA', issuer.cert, '-CAkey', issuer.key] : []),
      ...extensions.flatMap((extension) => ['-addext', extension]),
    ];
    await run({ program, args });
    await writeFile(identity.bundle, [await readFile(identity.key), await readFile(identity.cert)]);
    return identity;
  }

  const isAuthority = 'basicConstraints=critical,CA:TRUE';
  const authority = await issue('authority', null, isAuthority);
  return {
    authority,
    server: await issue('server', authority, 'subjectAltName=DNS:localhost'),
    client: await issue('certified', authority, 'extendedKeyUsage=clientAuth'),
    stranger: await issue('stranger', null, isAuthority),
  };
}
