import { ApiProperty } from '@nestjs/swagger';
import { DIGITS } from '../../../platform/http/source-view.js';
import type { PartitionProgress } from '../../../platform/kafka/progress.js';

export class PartitionView {
  @ApiProperty({ type: 'integer' }) partition!: number;
  @ApiProperty(DIGITS) nextOffset!: string;
  @ApiProperty(DIGITS) endOffset!: string;
  @ApiProperty(DIGITS) lag!: string;
}

export function partitionView({ partition, nextOffset, endOffset, lag }: PartitionProgress): PartitionView {
  return {
    partition,
    nextOffset: nextOffset.toString(),
    endOffset: endOffset.toString(),
    lag: lag.toString(),
  };
}
