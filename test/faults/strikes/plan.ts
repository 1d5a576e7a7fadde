import type { Random } from '../../../bench/workload/random.js';
import { DATABASE_FAULTS } from './database-faults.js';
import type { Fault } from './fault.js';
import { INSTANCE_FAULTS } from './instance-faults.js';
import { KAFKA_FAULTS } from './kafka-faults.js';
import { REWIND_FAULTS } from './rewind-faults.js';

const ALL_FAULTS = [...INSTANCE_FAULTS, ...DATABASE_FAULTS, ...KAFKA_FAULTS, ...REWIND_FAULTS];
const LONG_RUN_FAULTS = 100;
const EARLY_SHARE = 0.03;
/** Of three instances, one is always left to take over. */
const PER_ROUND = { instance: 2, database: 1, kafka: 1, everything: 1 };

/** Faults that strike together. The ledger must catch up before the next round. */
export type Round = Fault[];

export interface PlanShape {
  readonly faults: number;
  readonly brokers: number;
  /** The names of the only kinds to use. */
  readonly only?: string[];
}

/** Every kind once, as far as the count allows, and then kinds by weight. */
export function planRounds({ faults, brokers, only }: PlanShape, random: Random): Round[] {
  const isLong = faults >= LONG_RUN_FAULTS;
  const unknown = only?.find((name) => !ALL_FAULTS.some(({ strike }) => strike.name === name));
  if (unknown) throw new Error(`There is no fault named ${unknown}`);
  const kinds = ALL_FAULTS.filter(({ needs }) => needs !== 'a cluster' || brokers > 1).filter((fault) =>
    only ? only.includes(fault.strike.name) : fault.needs !== 'a long run' || isLong,
  );
  const firsts = shuffled(kinds, random).slice(0, faults);
  const weighted = kinds.flatMap((fault) => Array<Fault>(fault.weight).fill(fault));
  const repeats = weighted.length === 0 ? 0 : faults - firsts.length;
  const others = Array.from({ length: repeats }, () => random.pick(weighted));

  // One fault can undo the harm of another, as a rebalance frees a stuck partition. So each kind also comes alone.
  const rounds = isLong ? [...firsts.map((fault) => [fault]), ...pack(others)] : pack([...firsts, ...others]);
  const isEarly = (round: Round) => round.some(({ early }) => early);
  const plan = shuffled(rounds, random).filter((round) => !isEarly(round));
  for (const round of rounds.filter(isEarly)) {
    plan.splice(1 + random.below(EARLY_SHARE * plan.length), 0, round);
  }
  return plan;
}

function pack(faults: Fault[]): Round[] {
  const rounds: Round[] = [];
  for (const fault of faults) {
    const fits = (round: Round) =>
      [fault, ...round].every(({ target }) => target !== 'everything') &&
      round.filter(({ target }) => target === fault.target).length < PER_ROUND[fault.target];
    const round = rounds.find(fits);
    if (round) round.push(fault);
    else rounds.push([fault]);
  }
  return rounds;
}

function shuffled<T>(items: readonly T[], random: Random): T[] {
  const left = [...items];
  return items.map(() => left.splice(random.below(left.length), 1)[0]!);
}
