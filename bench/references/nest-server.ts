import type { INestApplication, NestApplicationOptions, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';

/** On Fastify, as the product is. */
export function createApplication(
  module: Type,
  options: NestApplicationOptions = {},
): Promise<INestApplication> {
  return NestFactory.create(module, new FastifyAdapter(), { ...options, logger: ['error'] });
}

export async function listen(application: INestApplication): Promise<void> {
  await application.listen(0, '127.0.0.1');
  console.log(await application.getUrl());
}
