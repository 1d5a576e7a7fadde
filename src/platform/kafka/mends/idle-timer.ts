import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';

let mended = false;

/**
 * After every reply kafkajs sets a timer to look at its queue of unsent requests, even an empty one. The delay is
 * then negative, which Node runs as 1 ms (and newer versions warn of), and each look sets the timer again.
 * An empty queue needs no timer: a request that has to wait sets one itself.
 */
export function mendIdleTimer(): void {
  if (mended) return;
  mended = true;
  const schedule = RequestQueue.prototype.scheduleCheckPendingRequests;
  RequestQueue.prototype.scheduleCheckPendingRequests = function () {
    if (this.pending.length > 0) schedule.call(this);
  };
}
