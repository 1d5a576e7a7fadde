import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { UnavailableError } from '../../../kernel/unavailable-error.js';
import { type Logger, LOGGER } from '../../../platform/observability/logger.js';
import { ApplyBatch } from '../../application/apply-batch.js';

/** How soon a drain that another instance left unfinished is taken up. */
const LOOK_INTERVAL_MS = 2_000;

/** Finishes long drains beside the partitions, so that the accounts that share them keep moving. */
@Injectable()
export class DrainWorker implements OnApplicationBootstrap, OnModuleDestroy {
  private timer: NodeJS.Timeout | undefined;
  private working: Promise<void> | undefined;
  private wanted = false;

  constructor(
    private readonly applyBatch: ApplyBatch,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  onApplicationBootstrap(): void {
    this.timer = setInterval(() => this.wake(), LOOK_INTERVAL_MS);
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await this.working;
  }

  wake(): void {
    this.wanted = true;
    this.working ??= this.work().finally(() => (this.working = undefined));
  }

  private async work(): Promise<void> {
    try {
      while (this.wanted && this.timer) {
        this.wanted = false;
        if (await this.applyBatch.continueDrains()) this.wanted = true;
      }
    } catch (error) {
      if (!(error instanceof UnavailableError))
        this.logger.error({ err: error }, 'A drain failed, and will be tried again');
    }
  }
}
