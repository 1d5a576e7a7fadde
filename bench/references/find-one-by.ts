// The usual way to serve a balance: one TypeORM query for each request. It checks no API key.
import { Module } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { BalanceController } from './balance.controller.js';
import { openDataSource } from './entities.js';
import { createApplication, listen } from './nest-server.js';

@Module({
  controllers: [BalanceController],
  providers: [{ provide: DataSource, useFactory: () => openDataSource({ createTables: false }) }],
})
class FindOneByModule {}

await listen(await createApplication(FindOneByModule));
