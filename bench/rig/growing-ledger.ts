import { Fold } from '../workload/fold.js';
import { Workload } from '../workload/workload.js';
import { publish } from './backlog.js';
import type { Database } from './database.js';
import { type Drain, drainInto } from './product.js';
import type { Rig } from './rig.js';

/** A ledger that the product really fills, one backlog after another, from one stream of events. */
export class GrowingLedger implements AsyncDisposable {
  readonly expected = new Fold();

  private constructor(
    private readonly rig: Rig,
    readonly database: Database,
    private readonly workload: Workload,
  ) {}

  static async create(rig: Rig, accounts = rig.sizes.accounts): Promise<GrowingLedger> {
    return new GrowingLedger(
      rig,
      await rig.createDatabase(),
      new Workload({ seed: rig.sizes.seed, accounts }),
    );
  }

  async drainNext(events: number): Promise<Drain> {
    const { rig, expected } = this;
    await using topic = await rig.createTopic();
    await publish(rig, topic, expected.passing(this.workload.take(events)));
    return await drainInto(rig, this.database, { topic, expected });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.database[Symbol.asyncDispose]();
  }
}
