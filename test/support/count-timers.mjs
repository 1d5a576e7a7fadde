// Loaded into a process with --import. After SIGUSR2 it counts the timers that fire during the next 30 writes
// to sockets, so the figure does not depend on the machine's speed.
import { createHook } from 'node:async_hooks';
import { Socket } from 'node:net';
import process from 'node:process';

const WRITES = 30;
const timers = new Set();
let fired = 0;
let writes = Infinity;
let negativeDelays = 0;

createHook({
  init: (id, type) => void (['Timeout', 'Immediate'].includes(type) && timers.add(id)),
  before: (id) => void (timers.has(id) && fired++),
}).enable();

// Only newer versions of Node warn of these.
const { setTimeout } = globalThis;
globalThis.setTimeout = (callback, delay, ...rest) => {
  if (delay < 0) negativeDelays++;
  return setTimeout(callback, delay, ...rest);
};

const { write } = Socket.prototype;
Socket.prototype.write = function (...args) {
  if (++writes === WRITES)
    process.stdout.write(`${JSON.stringify({ timersPerWrite: fired / WRITES, negativeDelays })}\n`);
  return write.apply(this, args);
};

process.on('SIGUSR2', () => (fired = writes = 0));
