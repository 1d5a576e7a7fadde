import { accountPath, request, withQuery } from '../api/client.js';
import type { Delivery, Gap, Page, ParkedEvent, Repair } from '../api/types.js';
import { counted, words } from '../format.js';

/** Something that an admin confirms in a dialog. */
export interface Action {
  readonly verb: string;
  readonly title: string;
  readonly effect: string;
  readonly takesReason: boolean;
  /** Resolves to what became of it, for people. */
  run(reason: string, onProgress: (progress: string) => void): Promise<string>;
}

export type Resolution = 'retry' | 'dismiss';

const OUTCOMES: Record<Repair['outcome'], string> = {
  applied: 'The repair was applied.',
  needless: 'The repair was no longer needed.',
  refused: 'The repair was refused.',
  pending: 'The repair is queued. Its outcome will show under Repairs.',
};

const RESOLUTIONS = {
  retry: {
    verb: 'Retry',
    effect:
      'A retried record is read again and may move money. One that is still invalid or in conflict stays open.',
  },
  dismiss: {
    verb: 'Dismiss',
    effect: 'A dismissed record is marked as resolved and moves no money. It is not deleted.',
  },
};

function repair(path: string, fields: object = {}): Pick<Action, 'takesReason' | 'run'> {
  return {
    takesReason: true,
    run: async (reason) => {
      const { outcome, detail } = await request<Repair>(path, { body: { ...fields, reason } });
      return `${OUTCOMES[outcome]} ${detail ?? ''}`;
    },
  };
}

export function skipGap(accountId: string, { missingSequence: sequence }: Gap): Action {
  return {
    verb: 'Skip',
    title: `Skip number ${sequence} of "${accountId}"`,
    effect:
      'The number is taken with no money moved, and the parked events that follow it are applied. This cannot be undone.',
    ...repair(`${accountPath(accountId)}/gap/skip`, { sequence }),
  };
}

export function dismissParked(accountId: string, { sequence, source }: ParkedEvent): Action {
  return {
    verb: 'Dismiss',
    title: `Dismiss parked event ${sequence} of "${accountId}"`,
    effect: 'The event will never be applied, and its number becomes free for another.',
    ...repair(`${accountPath(accountId)}/parked/${sequence}/dismiss`, { source }),
  };
}

export function resolveRecord(resolution: Resolution, id: string): Action {
  const { verb, effect } = RESOLUTIONS[resolution];
  return {
    verb,
    effect,
    title: `${verb} quarantined record ${id}`,
    ...repair(`quarantine/${id}/${resolution}`),
  };
}

export function resolveMatching(
  resolution: Resolution,
  filter: { stream: string; accountId?: string; reason?: string },
): Action {
  const { verb, effect } = RESOLUTIONS[resolution];
  const subject = filter.stream === 'risk' ? 'user' : 'account';
  const cause = filter.reason ? ` with the cause ${words(filter.reason)}` : '';
  const whose = filter.accountId ? `${subject} "${filter.accountId}"` : `all ${subject}s`;
  return {
    verb: `${verb} all`,
    title: `${verb} every open record${cause}, of ${whose}`,
    effect: `This covers all pages of the ${filter.stream} stream, and records that arrive meanwhile. ${effect}`,
    takesReason: true,
    run: async (reason, onProgress) => {
      const tally = new Map<string, number>();
      const summary = (): string =>
        [...tally].map(([outcome, count]) => `${counted(count, 'repair')} ${outcome}.`).join(' ');
      let after: string | null = null;
      do {
        const path = withQuery(`quarantine/${resolution}`, { ...filter, after });
        const page: Page<Repair> = await request(path, { body: { reason } });
        for (const { outcome } of page.items) tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
        onProgress(summary());
        after = page.next;
      } while (after !== null);
      return summary() || 'No open record matches.';
    },
  };
}

export function replayDelivery({ source, id, key, status }: Delivery): Action {
  const accepts = status === 'conflict' ? ' Replaying a conflict accepts it.' : '';
  return {
    verb: 'Replay',
    title: `Replay delivery ${key}`,
    effect: `It is mapped again by the sources file as it is now, and may move money.${accepts}`,
    takesReason: false,
    run: async () => {
      await request(`webhooks/${encodeURIComponent(source)}/deliveries/${id}/replay`, { body: {} });
      return 'The replay is queued. Its result will show in the delivery.';
    },
  };
}
