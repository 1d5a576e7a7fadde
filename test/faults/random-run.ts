import { setTimeout as delay } from 'node:timers/promises';
import { Random } from '../../bench/workload/random.js';
import type { Rig } from './rig/rig.js';
import { INSTANCES, randomPause } from './strikes/fault.js';
import type { Round } from './strikes/plan.js';

const SEND_INTERVAL_MS = 100;
const READ_INTERVAL_MS = 100;
const LONGEST_STAGGER_MS = 1_000;
const FIRST_GUESS_AT_ROUND_MS = 8_000;
const MAX_MISSES_IN_A_ROW = 10;

/** Strikes a ledger, round by round, while its workload is published and its balances are read. */
export class RandomRun {
  readonly struck: Record<string, number> = {};
  faults = 0;
  missed = 0;
  private roundsDone = 0;
  private startedAt = 0;
  private isOver = false;

  constructor(
    private readonly rig: Rig,
    private readonly rounds: Round[],
    private readonly progress: (line: string) => void,
  ) {}

  /** Resolves once all is published and applied, and every instance has stopped. */
  async run() {
    const { rig } = this;
    await rig.fleet.growTo(INSTANCES);
    this.startedAt = Date.now();
    const watch = (work: Promise<void>) => work.catch((error: unknown) => rig.fail(error));
    const reading = watch(this.read());
    await Promise.all([watch(this.publish()), watch(this.strike())]);
    await watch(rig.settled());
    this.isOver = true;
    await reading;
    rig.signal.throwIfAborted();
    await rig.fleet.stopAll();
  }

  private async strike() {
    const random = new Random(this.rig.workload.shape.seed + 2);
    await this.rig.flowing();
    for (const round of this.rounds) {
      const startedAt = Date.now();
      const roundRandom = new Random(random.uint32());
      for (let left = round, misses = 0; left.length > 0; misses++) {
        if (misses === MAX_MISSES_IN_A_ROW) throw new Error(`${namesOf(left)} cannot be made to strike`);
        left = await this.play(left, roundRandom).catch((error: unknown) => {
          this.progress(`round ${this.roundsDone + 1} failed: ${namesOf(round)}`);
          throw error;
        });
      }
      this.progress(
        `round ${++this.roundsDone}/${this.rounds.length}, ${this.faults} faults, ` +
          `${this.rig.workload.eventsMade} events: ${namesOf(round)} (${(Date.now() - startedAt) / 1000} s)`,
      );
    }
  }

  /** Returns the faults that missed. */
  private async play(round: Round, random: Random) {
    const { rig } = this;
    const missed: Round = [];
    const strikes = round.map(async (fault) => {
      // Its own generator, so that its choices do not depend on how it interleaves with the others.
      const own = new Random(random.uint32());
      await randomPause(own, LONGEST_STAGGER_MS);
      if ((await fault.strike(rig, own)) === 'missed') return void missed.push(fault);
      this.struck[fault.strike.name] = (this.struck[fault.strike.name] ?? 0) + 1;
      this.faults++;
    });
    const outages = strikes.filter((_, index) => ['database', 'kafka'].includes(round[index]!.target));
    rig.fleet.serversAreBack = Promise.allSettled(outages);
    await Promise.all(strikes);
    await rig.fleet.growTo(INSTANCES);
    await rig.flowing();
    this.missed += missed.length;
    return missed;
  }

  /** Spreads what is left over the rounds that are left, so that no fault finds the ledger idle. */
  private async publish() {
    const { publisher, workload, signal } = this.rig;
    for (let last = Date.now(); this.roundsDone < this.rounds.length; signal.throwIfAborted()) {
      await delay(Math.max(0, last + SEND_INTERVAL_MS - Date.now()));
      const now = Date.now();
      const roundMs = (now - this.startedAt + FIRST_GUESS_AT_ROUND_MS) / (this.roundsDone + 1);
      const msLeft = roundMs * (this.rounds.length - this.roundsDone + 1);
      await publisher.publish(Math.ceil(workload.eventsLeft * Math.min(0.5, (now - last) / msLeft)));
      last = now;
    }
    await publisher.publish(workload.eventsLeft);
  }

  /** Each instance is asked one question at a time, so a frozen one holds up only its own. */
  private async read() {
    const { rig } = this;
    const asking = new Map<string, Promise<unknown>>();
    while (!this.isOver && !rig.signal.aborted) {
      for (const { name, instance } of rig.fleet.members) {
        if (!instance.url || asking.has(name)) continue;
        const answered = rig.reader.readFrom(instance).catch((error: unknown) => rig.fail(error));
        asking.set(
          name,
          answered.then(() => asking.delete(name)),
        );
      }
      await delay(READ_INTERVAL_MS);
    }
    await Promise.all(asking.values());
  }
}

const namesOf = (round: Round) => round.map(({ strike }) => strike.name).join(' + ');
