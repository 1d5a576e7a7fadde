import { Controller, Get, NotFoundException, Param } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Account } from './entities.js';

@Controller('v1/accounts')
export class BalanceController {
  constructor(private readonly dataSource: DataSource) {}

  @Get(':accountId/balance')
  async balance(@Param('accountId') accountId: string): Promise<Account> {
    const account = await this.dataSource.manager.findOneBy(Account, { accountId });
    if (!account) throw new NotFoundException();
    return account;
  }
}
