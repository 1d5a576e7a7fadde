import { ApiProperty } from '@nestjs/swagger';
import type { Source } from '../../kernel/records.js';

/** A whole number as a string, since JSON's numbers are doubles to most readers. */
export const DIGITS = { type: String, pattern: '^-?[0-9]+$' } as const;

export class SourceView {
  @ApiProperty() topic!: string;
  @ApiProperty({ type: 'integer' }) partition!: number;
  @ApiProperty(DIGITS) offset!: string;
}

export function sourceView({ topic, partition, offset }: Source): SourceView {
  return { topic, partition, offset: offset.toString() };
}
