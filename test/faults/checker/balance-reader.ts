import { Random } from '../../../bench/workload/random.js';
import type { Instance } from '../../support/instance.js';
import { accountIdOf, hasFixedHistory } from '../workload/account-script.js';
import type { Workload } from '../workload/workload.js';
import type { Checker } from './checker.js';

const ACCOUNTS_PER_REQUEST = 25;
const REQUEST_TIMEOUT_MS = 10_000;

export interface BalanceRead {
  readonly sequence: number;
  readonly balanceMinor: string;
  readonly availableMinor: string;
}

/** Reads balances over REST, for the checker to judge. */
export class BalanceReader {
  readonly requests = { answered: 0, refused: 0, unanswered: 0 };
  private readonly random: Random;
  private restoring = false;
  private restores = 0;

  constructor(
    private readonly workload: Workload,
    private readonly checker: Checker,
  ) {
    this.random = new Random(workload.shape.seed + 1);
  }

  /** An instance may be dead or refuse with 503. Any other error is the product's. */
  async readFrom(instance: Instance) {
    const picked = Array.from({ length: ACCOUNTS_PER_REQUEST }, () => this.workload.pickAccount(this.random));
    const accounts = new Map(picked.map((account) => [accountIdOf(account), account]));
    const query = [...accounts.keys()].map((accountId) => `accountId=${accountId}`).join('&');
    const [wasRestoring, restores] = [this.restoring, this.restores];
    const answer = await instance
      .request(`/v1/balances?${query}`, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) })
      .catch(() => undefined);

    if (!answer) return void this.requests.unanswered++;
    if (answer.status === 503) return void this.requests.refused++;
    if (answer.status !== 200) throw new Error(`A read of balances gave ${answer.status}: ${answer.text}`);
    this.requests.answered++;
    const metRestore = wasRestoring || restores !== this.restores;
    for (const { accountId, sequence, balanceMinor, availableMinor } of answer.body.items) {
      const account = accounts.get(accountId)!;
      if (!metRestore || hasFixedHistory(account))
        this.checker.noteRead(account, { sequence, balanceMinor, availableMinor });
    }
  }

  /** A read that overlaps a restore may be of either history, so it counts only where the two must agree. */
  async across(restore: () => Promise<void>) {
    this.restoring = true;
    this.restores++;
    await this.checker.checkBeforeRestore();
    await restore();
    this.restoring = false;
  }
}
