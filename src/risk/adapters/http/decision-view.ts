import { ApiProperty } from '@nestjs/swagger';
import { DIGITS, SourceView } from '../../../platform/http/source-view.js';
import type { PublicDecision } from '../../application/decision.js';
import { type Hit, type Verdict, VERDICTS } from '../../domain/evaluate.js';
import { type Action, ACTIONS } from '../../domain/rule.js';

const TEXT = { type: String, nullable: true };

class HitView implements Hit {
  @ApiProperty() id!: string;
  @ApiProperty({ type: String, enum: ACTIONS }) action!: Action;
  @ApiProperty({ description: 'If true, it had no part in the decision.' }) shadow!: boolean;
  @ApiProperty({
    type: 'object',
    additionalProperties: true,
    description:
      'The `fields` that it tested and, for a window, `within` and a `count`, `distinct` or `sumMinor`.',
  })
  observed!: Hit['observed'];
}

export class DecisionView implements PublicDecision {
  @ApiProperty() userId!: string;
  @ApiProperty() type!: string;
  @ApiProperty({ format: 'date-time' }) timestamp!: string;
  @ApiProperty(TEXT) eventId!: string | null;
  @ApiProperty({ ...DIGITS, nullable: true }) amountMinor!: string | null;
  @ApiProperty(TEXT) currency!: string | null;
  @ApiProperty({ type: String, enum: VERDICTS }) decision!: Verdict;
  @ApiProperty({ type: [HitView], description: 'Those that fired.' }) rules!: readonly HitView[];
  @ApiProperty() rulesVersion!: string;
  @ApiProperty({ format: 'date-time' }) decidedAt!: string;
  @ApiProperty() source!: SourceView;
}
