// The usual receiver: for each request it verifies the signature, looks the key up and inserts it with TypeORM.
import 'reflect-metadata';
import { createHmac, timingSafeEqual } from 'node:crypto';
import {
  Controller,
  HttpCode,
  Module,
  Post,
  type RawBodyRequest,
  Req,
  UnauthorizedException,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Column, CreateDateColumn, DataSource, Entity, PrimaryColumn } from 'typeorm';
import { variable } from './environment.js';
import { createApplication, listen } from './nest-server.js';

@Entity('webhook_deliveries')
class Delivery {
  @PrimaryColumn('text') key!: string;
  @Column('bytea') body!: Buffer;
  @CreateDateColumn({ type: 'timestamptz' }) receivedAt!: Date;
}

const secret = Buffer.from(variable('PAYMENTS_SECRETS').replace('whsec_', ''), 'base64');
const url = variable('DATABASE_URL');
const { manager } = await new DataSource({
  type: 'postgres',
  url,
  entities: [Delivery],
  synchronize: true,
}).initialize();

@Controller('webhooks/payments')
class ReceiverController {
  @Post()
  @HttpCode(200)
  async receive(@Req() { headers, rawBody }: RawBodyRequest<FastifyRequest>): Promise<string> {
    const key = String(headers['webhook-id']);
    const expected = createHmac('sha256', secret)
      .update(`${key}.${headers['webhook-timestamp']}.`)
      .update(rawBody!)
      .digest();
    const given = Buffer.from(String(headers['webhook-signature']).slice(3), 'base64');
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      throw new UnauthorizedException();
    if (!(await manager.existsBy(Delivery, { key }))) await manager.insert(Delivery, { key, body: rawBody! });
    return 'ok';
  }
}

@Module({ controllers: [ReceiverController] })
class ReceiverModule {}

await listen(await createApplication(ReceiverModule, { rawBody: true }));
