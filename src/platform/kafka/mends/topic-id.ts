import type { Kafka } from 'kafkajs';
import Decoder from 'kafkajs/src/protocol/decoder.js';
import Encoder from 'kafkajs/src/protocol/encoder.js';
import { type BrokerLink, errorOfCode, linkMaker } from './broker-link.js';

/*
 * kafkajs knows a topic only by name. If one is deleted, recreated and filled between two fetches, it reads
 * on from the old offset and nothing fails. Only the topic's id tells, and that needs Metadata version 10.
 */

const METADATA = { apiKey: 3, apiVersion: 10, apiName: 'Metadata' };
const ID_BYTES = 16;
const NO_TAGS = 0;
/** Each attempt goes to the next bootstrap broker. */
const ATTEMPTS = 3;

export class TopicIds {
  private readonly newLink: () => BrokerLink;
  private link: BrokerLink;
  private closed = false;

  constructor(kafka: Kafka) {
    this.newLink = linkMaker(kafka);
    this.link = this.newLink();
  }

  async of(topic: string): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      if (this.link.isCut && !this.closed) this.link = this.newLink();
      const { link } = this;
      try {
        return await link.ask(({ connectionPool }) => connectionPool.send<string>(exchangeFor(topic)));
      } catch (error) {
        link.cut('asking another broker');
        if (attempt === ATTEMPTS) throw error;
      }
    }
  }

  close(): void {
    this.closed = true;
    this.link.cut('closed');
  }
}

function exchangeFor(topic: string): object {
  const oneTopic = new Encoder()
    .writeBuffer(Buffer.alloc(ID_BYTES))
    .writeUVarIntString(topic)
    .writeUVarInt(NO_TAGS);
  const body = new Encoder()
    .writeUVarInt(NO_TAGS)
    .writeUVarIntArray([oneTopic])
    // Neither create the topic, nor list what is allowed on it or on the cluster.
    .writeBuffer(Buffer.alloc(3))
    .writeUVarInt(NO_TAGS);
  return {
    request: { ...METADATA, encode: () => body },
    response: { decode: (reply: Buffer) => readTopicId(new Decoder(reply)), parse: (id: string) => id },
  };
}

function readTopicId(reply: Decoder): string {
  reply.readTaggedFields();
  reply.readInt32(); // Throttle time.
  reply.readUVarIntArray(() => {
    // A broker's id, host, port and rack.
    reply.readInt32();
    reply.readUVarIntString();
    reply.readInt32();
    reply.readUVarIntString();
    reply.readTaggedFields();
  });
  reply.readUVarIntString(); // The cluster's id.
  reply.readInt32(); // The controller's.
  reply.readUVarInt(); // The number of topics.
  const errorCode = reply.readInt16();
  if (errorCode !== 0) throw errorOfCode(errorCode);
  reply.readUVarIntString(); // The topic's name.
  return reply.readAll().toString('base64url', 0, ID_BYTES);
}
