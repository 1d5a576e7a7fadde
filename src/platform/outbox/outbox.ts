import type { Chores } from '../chores.js';
import type { Producers } from '../kafka/producers.js';
import type { Database } from '../postgres/database.js';
import { OutboxChannel } from './outbox-channel.js';
import { OutboxRow } from './outbox-row.js';

export class Outbox {
  constructor(
    private readonly database: Database,
    private readonly producers: Producers,
    private readonly chores: Chores,
  ) {}

  countRows(): Promise<number> {
    return this.database.read((manager) => manager.count(OutboxRow));
  }

  /** From now on this instance also sends what others have left in the channel. */
  open(name: string, topic: string): OutboxChannel {
    return new OutboxChannel(name, topic, this.database, this.producers.create(), this.chores);
  }
}
