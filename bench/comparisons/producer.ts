import { drain } from '../rig/product.js';
import { rateOf } from '../rig/references.js';
import { Fold } from '../workload/fold.js';
import { Workload } from '../workload/workload.js';
import { type Comparison, inTurns } from './comparison.js';

/** The events are held as objects, and more of them would measure the garbage collector. */
const MOST_EVENTS = 250_000;

export const producer: Comparison = {
  name: 'producer',
  summary: 'the exported producer, one call for each event, against kafkajs sending arrays of 1,000',
  async *run(rig) {
    const { seed, accounts, events } = rig.sizes;
    const shape = { seed, accounts, events: Math.min(events, MOST_EVENTS) };
    const expected = new Fold();
    for (const event of new Workload(shape).take(shape.events)) expected.apply(event);

    const publishAndCheck = async (program: string): Promise<number> => {
      await using topic = await rig.createTopic();
      const rate = await rateOf(rig, program, rig.variables({ topic }), shape);
      await drain(rig, { topic, expected });
      return rate;
    };
    const runs = await inTurns(rig, {
      product: () => publishAndCheck('exported-producer'),
      reference: () => publishAndCheck('kafkajs-arrays'),
    });
    yield {
      work: 'the exported producer, one call per event',
      unit: 'events/s',
      productRuns: runs.product,
      referenceName: 'arrays of 1,000',
      referenceRuns: runs.reference,
      target: { atLeast: 0.8 },
    };
  },
};
