import { ApiProperty } from '@nestjs/swagger';
import { type Currencies, formatMajor } from '../../../kernel/currencies.js';
import { DIGITS } from '../../../platform/http/source-view.js';
import type { AccountSummary } from '../../application/ledger-queries.js';
import { availableOf } from '../../domain/funds.js';

const PRESENT_ONLY = { nullable: true, description: 'Null for a past balance.' };

export class GapView {
  @ApiProperty({ type: 'integer' }) missingSequence!: number;
  @ApiProperty({ type: 'integer' }) parkedEvents!: number;
  @ApiProperty({ format: 'date-time', description: 'Since when this number has been awaited.' })
  since!: string;
}

export class BalanceView {
  @ApiProperty({ example: 'CC-A' }) accountId!: string;
  @ApiProperty({ type: String, nullable: true, example: 'BRL' }) currency!: string | null;
  @ApiProperty({ ...DIGITS, example: '30000' }) balanceMinor!: string;
  @ApiProperty({
    type: String,
    nullable: true,
    example: '300.00',
    description: 'In major units. Null if the currency has been removed from EXTRA_CURRENCIES.',
  })
  balance!: string | null;
  @ApiProperty({ ...DIGITS, ...PRESENT_ONLY, example: '30000' }) availableMinor!: string | null;
  @ApiProperty({ ...DIGITS, ...PRESENT_ONLY }) overdraftMinor!: string | null;
  @ApiProperty({ ...DIGITS, ...PRESENT_ONLY }) heldMinor!: string | null;
  @ApiProperty({ type: Boolean, ...PRESENT_ONLY }) frozen!: boolean | null;
  @ApiProperty({ type: 'integer', description: 'The last number applied.' }) sequence!: number;
  @ApiProperty({ type: 'integer' }) quarantinedEvents!: number;
  @ApiProperty({ type: GapView, nullable: true }) gap!: GapView | null;
}

export function gapView({ sequence, parkedEvents, gapSince, draining }: AccountSummary): GapView | null {
  // During a drain events are still parked, but no number is missing.
  if (draining) return null;
  return gapSince && { missingSequence: sequence + 1, parkedEvents, since: gapSince.toISOString() };
}

export function balanceView(account: AccountSummary, currencies: Currencies): BalanceView {
  const { accountId, currency, balanceMinor, sequence, quarantinedEvents } = account;
  const decimals = currency === null ? 0 : currencies.get(currency);
  return {
    accountId,
    currency,
    balanceMinor: balanceMinor.toString(),
    balance: decimals === undefined ? null : formatMajor(balanceMinor, decimals),
    availableMinor: availableOf(account).toString(),
    overdraftMinor: account.overdraftMinor.toString(),
    heldMinor: account.heldMinor.toString(),
    frozen: account.frozen,
    sequence,
    quarantinedEvents,
    gap: gapView(account),
  };
}

export function pastBalanceView(
  account: AccountSummary,
  balanceMinor: bigint,
  currencies: Currencies,
): BalanceView {
  const presentOnly = { availableMinor: null, overdraftMinor: null, heldMinor: null, frozen: null };
  return { ...balanceView({ ...account, balanceMinor }, currencies), ...presentOnly };
}
