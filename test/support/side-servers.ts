import { mkdir, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { findOrInstallProgram, pathDirectories } from '../../src/platform/local-stack/programs.js';
import { startServer } from '../../src/platform/local-stack/server-process.js';

/** A real Redis that keeps nothing on disk. */
export function startRedis(directory: string, port: number) {
  return start('redis-server', directory, port, [
    '--port',
    `${port}`,
    '--bind',
    '127.0.0.1',
    '--save',
    '',
    '--dir',
    directory,
  ]);
}

/** A real nginx that spreads requests over the ports, and passes none on to a second instance. */
export async function startNginx(directory: string, port: number, upstreamPorts: number[]) {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  await mkdir(directory, { recursive: true });
  await writeFile(
    join(directory, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid;
     events { worker_connections 2048; }
     http {
       access_log off; ${temporary.join(' ')}
       upstream receivers { ${upstreamPorts.map((each) => `server 127.0.0.1:${each} fail_timeout=1s;`).join(' ')} keepalive 64; }
       server {
         listen 127.0.0.1:${port};
         location /webhooks/ { proxy_pass http://receivers; proxy_http_version 1.1; proxy_set_header Connection ""; }
       }
     }`,
  );
  return start('nginx', directory, port, ['-p', directory, '-c', 'nginx.conf', '-e', 'stderr']);
}

async function start(name: string, directory: string, port: number, args: string[]) {
  const program = await findOrInstallProgram({
    name,
    condaPackage: name,
    directories: [...pathDirectories(), '/usr/sbin'],
    advice: `The tests need ${name} (apt install ${name}), or micromamba to install it.`,
  });
  await mkdir(directory, { recursive: true });
  const isReady = () =>
    new Promise<boolean>((resolve) => {
      const socket = connect(port, '127.0.0.1', () => resolve(!!socket.destroy())).on('error', () =>
        resolve(false),
      );
    });
  return startServer(
    { name, command: { program, args }, stopSignal: 'SIGTERM', haltSignal: 'SIGKILL', isReady },
    { directory, port },
  );
}
