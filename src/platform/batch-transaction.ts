import type { QueryRunner } from 'typeorm';
import type { BatchTransaction } from '../kernel/records.js';
import { movePositions } from './kafka/positions.js';
import { findQuarantined, quarantine } from './quarantine/quarantine.js';

export function batchTransaction(runner: QueryRunner): BatchTransaction {
  return {
    movePositions: (spans) => movePositions(runner, spans),
    findQuarantined: (batch) => findQuarantined(runner, batch),
    quarantine: (rejections) => quarantine(runner, rejections),
  };
}
