/** About a millisecond of work. */
const STEPS_PER_TURN = 400;

/**
 * Lets a long loop make way for requests: `if (pace.step()) await pace.pause()`.
 *
 * One paused loop goes on in each turn of the event loop, and it is the one of the oldest batch. Were they to
 * share the time, all batches would reach the database together, and it and this process would idle in turns.
 */
export class Pace {
  private static made = 0;
  private static readonly paused: { age: number; resume: () => void }[] = [];
  private readonly age = Pace.made++;
  private steps = 0;

  step(): boolean {
    return ++this.steps % STEPS_PER_TURN === 0;
  }

  pause(): Promise<void> {
    return new Promise((resume) => {
      if (Pace.paused.push({ age: this.age, resume }) === 1) setImmediate(Pace.resumeOldest);
    });
  }

  private static readonly resumeOldest = (): void => {
    const oldest = Pace.paused.sort((a, b) => b.age - a.age).pop();
    if (Pace.paused.length > 0) setImmediate(Pace.resumeOldest);
    oldest?.resume();
  };
}
