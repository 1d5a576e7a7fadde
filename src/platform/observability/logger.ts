import type { LoggerService } from '@nestjs/common';
import { type Logger, pino } from 'pino';
import pretty from 'pino-pretty';

export type { Logger };
export const LOGGER = Symbol('logger');

/** JSON lines or, on a terminal, text. */
export function createLogger(level: string): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // Drivers hang connection settings and query parameters on their errors, so no other property is logged.
      serializers: { err: (error: unknown) => (error instanceof Error ? error.stack : String(error)) },
    },
    process.stdout.isTTY ? pretty({ ignore: 'pid,hostname', singleLine: true, sync: true }) : process.stdout,
  );
}

/** Nest narrates its start-up at its normal level; here that is detail. */
export function nestLogger(logger: Logger): LoggerService {
  return {
    log: (message: unknown) => logger.debug(String(message)),
    warn: (message: unknown) => logger.warn(String(message)),
    error: (message: unknown) => logger.error({ err: message }, String(message)),
  };
}
