import Connection from 'kafkajs/src/network/connection.js';

const SIZE_BYTES = 4;
let mended = false;

/**
 * When a connection breaks in the middle of a reply, kafkajs keeps the half that it has read, and takes the
 * replies on its next socket for the rest of it.
 */
export function mendReconnect(): void {
  if (mended) return;
  mended = true;
  const connect = Connection.prototype.connect;
  Connection.prototype.connect = function () {
    if (!this.isConnected()) Object.assign(this, { chunks: [], bytesBuffered: 0, bytesNeeded: SIZE_BYTES });
    return connect.call(this);
  };
}
