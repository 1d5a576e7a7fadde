/** About a millisecond of work. */
const STEPS_PER_TURN = 400;

/** Lets a long loop make way for requests and other batches: `if (pace.step()) await pace.pause()`. */
export class Pace {
  private steps = 0;

  step(): boolean {
    return ++this.steps % STEPS_PER_TURN === 0;
  }

  pause(): Promise<void> {
    return new Promise((resume) => setImmediate(resume));
  }
}
