import { type DynamicModule, Module } from '@nestjs/common';
import { LedgerModule } from './ledger/ledger.module.js';
import { type Connections, PlatformModule } from './platform/platform.module.js';
import { RiskModule } from './risk/risk.module.js';
import { WebhooksModule } from './webhooks/webhooks.module.js';

@Module({})
export class AppModule {
  static on(connections: Connections): DynamicModule {
    const { settings, logger, database } = connections;
    const imports = [PlatformModule.on(connections), WebhooksModule.with(settings, logger)];
    if (database) imports.push(LedgerModule.with(settings), RiskModule.with(settings));
    return { module: AppModule, imports };
  }
}
