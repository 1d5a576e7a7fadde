import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { ISocketFactory } from 'kafkajs';

/** What to do with a chunk: pass it on, lose it and all that follows it that way, or close the connection. */
export type Verdict = 'pass' | 'stall' | 'cut';

/** Stands between a client and one real server, to break the network between them. Knows no protocol. */
export class TcpProxy {
  /** Judges each chunk from the client. */
  onRequest: (chunk: Buffer) => Verdict = () => 'pass';
  /** Judges each chunk from the server, given the last chunk that the client sent on that connection. */
  onReply: (chunk: Buffer, lastRequest: Buffer) => Verdict = () => 'pass';
  port = 0;

  private readonly server = createServer({ noDelay: true }, (client) => this.accept(client));
  private readonly clients = new Set<Socket>();
  private isDown = false;

  private constructor(private readonly target: { host: string; port: number }) {}

  /** `target` is `host:port`, as `new URL(databaseUrl).host` is. */
  static async start(target: string): Promise<TcpProxy> {
    const { hostname, port } = new URL(`tcp://${target}`);
    const proxy = new TcpProxy({ host: hostname, port: Number(port) });
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    proxy.port = (proxy.server.address() as AddressInfo).port;
    return proxy;
  }

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  get openConnections(): number {
    return this.clients.size;
  }

  /** For kafkajs, which would otherwise go straight to the address that the broker advertises. */
  readonly socketFactory: ISocketFactory = ({ onConnect }) => connect(this.port, '127.0.0.1', onConnect);

  /** Closes the open connections. New ones work. */
  cut(): void {
    for (const client of this.clients) client.destroy();
  }

  /** As a stopped server: closes the open connections, and each new one at once. */
  down(): void {
    this.isDown = true;
    this.cut();
  }

  /** As a hung server: connections open, and nothing passes. One that has lost bytes stays silent for good. */
  stall(): void {
    this.onRequest = this.onReply = () => 'stall';
  }

  restore(): void {
    this.isDown = false;
    this.onRequest = this.onReply = () => 'pass';
  }

  async close(): Promise<void> {
    this.down();
    await new Promise((resolve) => this.server.close(resolve));
  }

  private accept(client: Socket): void {
    if (this.isDown) return void client.destroy();
    this.clients.add(client);
    client.on('close', () => this.clients.delete(client));
    const server = connect({ ...this.target, noDelay: true });
    let lastRequest: Buffer = Buffer.alloc(0);
    forward(client, server, (chunk) => this.onRequest((lastRequest = chunk)));
    forward(server, client, (chunk) => this.onReply(chunk, lastRequest));
  }
}

function forward(from: Socket, to: Socket, judge: (chunk: Buffer) => Verdict): void {
  let verdict: Verdict = 'pass';
  from.on('data', (chunk: Buffer) => {
    if (verdict === 'pass') verdict = judge(chunk);
    if (verdict === 'pass') to.write(chunk);
    if (verdict === 'cut') from.destroy();
  });
  // An error is followed by 'close'.
  from.on('error', () => undefined).on('close', () => to.destroySoon());
}
