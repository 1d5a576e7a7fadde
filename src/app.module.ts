import { type DynamicModule, Module } from '@nestjs/common';
import { LedgerModule } from './ledger/ledger.module.js';
import { type Connections, PlatformModule } from './platform/platform.module.js';

@Module({})
export class AppModule {
  static on(connections: Connections): DynamicModule {
    return {
      module: AppModule,
      imports: [PlatformModule.on(connections), LedgerModule.with(connections.settings)],
    };
  }
}
