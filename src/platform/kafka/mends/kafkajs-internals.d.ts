// The private modules of kafkajs 2.2.4 that the mends use. The package gives them no types.

declare module 'kafkajs/src/network/requestQueue/index.js' {
  export default class RequestQueue {
    readonly pending: readonly unknown[];
    scheduleCheckPendingRequests: (this: RequestQueue) => void;
  }
}

declare module 'kafkajs/src/protocol/error.js' {
  const protocolErrors: { createErrorFromCode(code: number): Error };
  export default protocolErrors;
}

declare module 'kafkajs/src/protocol/encoder.js' {
  export default class Encoder {
    writeInt16(value: number): this;
    writeInt32(value: number): this;
    writeString(value: string | null): this;
    writeBytes(value: Buffer): this;
    writeBuffer(value: Buffer): this;
    writeUVarInt(value: number): this;
    writeUVarIntString(value: string): this;
    writeUVarIntArray(items: Encoder[]): this;
  }
}

declare module 'kafkajs/src/protocol/decoder.js' {
  export default class Decoder {
    constructor(data: Buffer);
    readInt16(): number;
    readInt32(): number;
    readInt64(): { toString(): string };
    readString(): string;
    readBytes(): Buffer | null;
    readArray<T>(readItem: () => T): T[];
    readUVarInt(): number;
    readUVarIntString(): string | null;
    readUVarIntArray<T>(readItem: () => T): T[];
    readTaggedFields(): unknown;
    readAll(): Buffer;
  }
}

declare module 'kafkajs/src/protocol/requests/fetch/v11/response.js' {
  const fetchResponse: { decode: (data: Buffer) => Promise<object> };
  export default fetchResponse;
}

declare module 'kafkajs/src/network/connection.js' {
  export default class Connection {
    isConnected(): boolean;
    connect: (this: Connection) => Promise<unknown>;
  }
}
