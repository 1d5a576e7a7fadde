import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import Connection from 'kafkajs/src/network/connection.js';
import Encoder from 'kafkajs/src/protocol/encoder.js';
import { mendReconnect } from '../../src/platform/kafka/mends/reconnect.js';

test('half a reply from a broken connection is not joined to the replies of the next', async () => {
  mendReconnect();
  let connections = 0;
  const server = createServer((socket) =>
    socket.once('data', (request: Buffer) => {
      const [size, correlationId] = [Buffer.from([0, 0, 0, 9]), request.subarray(8, 12)];
      const reply = Buffer.concat([size, correlationId, Buffer.from('whole')]);
      socket.end(++connections === 1 ? reply.subarray(0, 10) : reply);
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const silent: any = new Proxy({}, { get: () => () => silent });
  const connection = new (Connection as any)({
    host: '127.0.0.1',
    port: (server.address() as AddressInfo).port,
    logger: silent,
    connectionTimeout: 5_000,
    socketFactory: ({ port, host, onConnect }: any) => connect(port, host, onConnect),
  });
  const ask = async () => {
    await connection.connect();
    return connection.send({
      request: { apiKey: 18, apiVersion: 0, apiName: 'ApiVersions', encode: () => new Encoder() },
      response: { decode: String, parse: String },
    });
  };

  try {
    await expect(ask()).rejects.toThrow('Closed connection');
    await expect(ask()).resolves.toBe('whole');
  } finally {
    await connection.disconnect();
    server.close();
  }
});
