import type { IdPaging } from '../../kernel/id-paging.js';
import type { Source } from '../../kernel/records.js';
import type { Arrival } from '../domain/account-event.js';
import { eventJson } from '../domain/event-json.js';
import {
  aimOf,
  type Author,
  encodeRepair,
  type QuarantineKey,
  type RecordedRepair,
  type Repair,
  type RepairTask,
} from '../domain/repair.js';
import type { LedgerQueries } from './ledger-queries.js';
import type { EventLog } from './publish-events.js';
import type { Changes } from './waiting-reads.js';

export interface ListedRepair extends RecordedRepair {
  readonly position: string;
}

/** The port through which repairs are read. */
export abstract class RepairQueries {
  abstract withId(id: string): Promise<RecordedRepair | null>;
  /** The latest that was applied. */
  abstract withAim(aim: string): Promise<RecordedRepair | null>;
  abstract list(accountId: string | null, paging: IdPaging): Promise<ListedRepair[]>;
}

export interface Request extends Author {
  readonly waitMs: number;
}

/** Kafka has it, and the ledger has not come to it yet. */
export interface PendingRepair {
  readonly repair: Repair;
  readonly outcome: 'pending';
}

export type Answer = RecordedRepair | PendingRepair;

export interface QuarantinedRecord {
  readonly target: QuarantineKey;
  readonly accountId: string | null;
  /** False for a record of another topic. */
  readonly isAccountEvent: boolean;
}

/** Sends each repair to the partition of what it mends, so that it is always read after that. Null: nothing to mend. */
export class RequestRepairs {
  constructor(
    private readonly ledger: LedgerQueries,
    private readonly repairs: RepairQueries,
    private readonly log: EventLog,
    private readonly changes: Changes,
    private readonly newId: () => string,
  ) {}

  async skip(accountId: string, sequence: number, request: Request): Promise<Answer | null> {
    const task = { action: 'skip', accountId, sequence } as const;
    const account = await this.ledger.account(accountId);
    const isMissing = account?.sequence === sequence - 1 && !account.draining;
    const [behind] = isMissing ? await this.ledger.parked(accountId, sequence, 1) : [];
    return behind ? this.ask(task, behind.source.partition, request) : this.repairs.withAim(aimOf(task));
  }

  /** `shown` is where the event that the caller means came from; null means whichever has the number. */
  async dismissParked(
    accountId: string,
    sequence: number,
    shown: Source | null,
    request: Request,
  ): Promise<Answer | 'another_event' | null> {
    const task = { action: 'dismiss_parked', accountId, sequence } as const;
    const [parked]: (Arrival | undefined)[] = await this.ledger.parked(accountId, sequence - 1, 1);
    const isMeant = ({ topic, partition, offset }: Source): boolean =>
      !shown || (shown.topic === topic && shown.partition === partition && shown.offset === offset);
    if (parked?.event.sequence !== sequence) {
      const earlier = await this.repairs.withAim(aimOf(task));
      return earlier && 'target' in earlier.repair && isMeant(earlier.repair.target) ? earlier : null;
    }
    if (!isMeant(parked.source)) return 'another_event';
    const { topic, partition, offset } = parked.source;
    return this.ask(
      { ...task, target: { topic, partition, offset }, event: eventJson(parked.event) },
      partition,
      request,
    );
  }

  async resolve(
    action: 'retry' | 'dismiss',
    records: readonly QuarantinedRecord[],
    request: Request,
  ): Promise<Answer[]> {
    const sent = records.map(({ target, accountId, isAccountEvent }) =>
      this.send({ action, target, accountId }, isAccountEvent ? target.partition : undefined, request),
    );
    return this.answersTo(await Promise.all(sent), request);
  }

  earlier(action: 'retry' | 'dismiss', target: QuarantineKey): Promise<Answer | null> {
    return this.repairs.withAim(aimOf({ action, target }));
  }

  private async ask(task: RepairTask, partition: number, request: Request): Promise<Answer> {
    return (await this.answersTo([await this.send(task, partition, request)], request))[0] as Answer;
  }

  private async send(
    task: RepairTask,
    partition: number | undefined,
    { by, reason }: Author,
  ): Promise<Repair> {
    const repair = { ...task, by, reason, id: this.newId() };
    await this.log.append(task.accountId ?? 'repair', Buffer.from(encodeRepair(repair)), partition);
    return repair;
  }

  private async answersTo(sent: readonly Repair[], { waitMs }: Request): Promise<Answer[]> {
    const answers: Answer[] = sent.map((repair) => ({ repair, outcome: 'pending' }));
    await this.changes.waitFor(async () => {
      const looks = answers.map(async (answer, index) => {
        if (answer.outcome === 'pending')
          answers[index] = (await this.repairs.withId(answer.repair.id)) ?? answer;
      });
      await Promise.all(looks);
      return answers.every(({ outcome }) => outcome !== 'pending') || null;
    }, waitMs);
    return answers;
  }
}
